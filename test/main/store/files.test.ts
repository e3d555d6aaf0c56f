import fc from 'fast-check';
import { appendFileSync, mkdirSync, readFileSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { Journal } from '../../../src/main/store/journal';
import { scratch } from '../../support/scratch';
import { configOf, get, makeTeam, put } from './support';

const journalAt = (path) => new Journal(path, z.object({ text: z.string() }));

test('a torn line is skipped, and not glued to the next', async () => {
  const journal = journalAt(join(scratch(), 'log.jsonl'));
  await journal.append({ text: 'one' });
  appendFileSync(journal.path, '{"text": "tw');
  expect(await journal.readAll()).toEqual([{ text: 'one' }]);
  await journal.append({ text: 'three' });
  expect(await journal.readAll()).toEqual([{ text: 'one' }, { text: 'three' }]);
});

test('pages read backwards add up to the journal, whatever the lengths of its lines', async () => {
  const journal = journalAt(join(scratch(), 'log.jsonl'));
  const length = fc.oneof(fc.nat(50), fc.integer({ min: 65_520, max: 65_526 }), fc.nat(1_200_000));
  const property = fc.asyncProperty(
    fc.array(length, { maxLength: 6 }),
    fc.integer({ min: 1, max: 4 }),
    async (lengths, limit) => {
      const items = lengths.map((count) => ({ text: 'x'.repeat(count) }));
      put(journal.path, items.map((item) => `${JSON.stringify(item)}\n`).join(''));
      let page = await journal.readBefore(undefined, limit);
      const read = [...page.items];
      while (page.start > 0) {
        read.unshift(...(page = await journal.readBefore(page.start, limit)).items);
      }
      for (const all of [read, await journal.readAll()]) {
        expect(all.map(({ text }) => text.length)).toEqual(lengths);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a watch hears each line once, also in folders that are made later', async () => {
  const path = join(scratch(), 'not', 'yet', 'there', 'log.jsonl');
  const heard = [];
  onTestFinished(await journalAt(path).watch((items) => heard.push(...items)));
  const items = Array.from({ length: 50 }, (_, n) => ({ text: `組木 ${n}` }));
  for (const item of items) await journalAt(path).append(item);
  await expect.poll(() => heard).toEqual(items);
});

test("an outside writer's mail gets a lasting id and keeps its fields", async () => {
  const { mail, inboxFile } = await makeTeam();
  const heard = new Set();
  onTestFinished(await mail.watch((key) => heard.add(key)));
  const entry = {
    from: 'script',
    text: 'Hi',
    timestamp: '2026-01-01T00:00:00Z',
    read: false,
    color: 'red',
  };
  put(inboxFile('alice'), [entry, 'not a message', entry]);
  await expect.poll(() => [...heard]).toEqual(['alice']);

  const [first, second] = await mail.peek('alice');
  expect(await mail.peek('alice')).toEqual([first, second]);
  await mail.acknowledge('alice', [first.id]);
  expect(get(inboxFile('alice'))).toEqual(['not a message', { ...entry, id: second.id }]);
  expect(await mail.delivered.readAll()).toMatchObject([{ to: 'alice', color: 'red', read: true }]);
});

test('mail from a script arrives with a number for its time, or with fields left unset', async () => {
  const { mail, inboxFile } = await makeTeam();
  const sent = '2026-01-01T00:00:00.000Z';
  const entries = [
    { timestamp: Date.parse(sent), read: false },
    { timestamp: Date.parse(sent) / 1000, read: false },
    { timestamp: sent, read: null, summary: null, id: null },
    { timestamp: 1e20 },
    {},
  ];
  put(
    inboxFile('alice'),
    entries.map((entry) => ({ from: 'script', text: 'Hi', ...entry })),
  );
  const queued = await mail.peek('alice');
  expect(queued.map(({ timestamp }) => timestamp)).toEqual([sent, sent, sent, '', '']);
  await mail.acknowledge(
    'alice',
    queued.map(({ id }) => id),
  );
  expect(get(inboxFile('alice'))).toEqual([]);
});

test('a queued id is not added twice, and a stale lock holds nothing up', async () => {
  const { mail, inboxFile } = await makeTeam();
  mkdirSync(`${inboxFile('alice')}.lock`);
  utimesSync(`${inboxFile('alice')}.lock`, 1, 1);
  for (const text of ['First', 'Again']) {
    await mail.send('alice', { from: 'bob', text, id: 'same' });
  }
  expect(await mail.peek('alice')).toMatchObject([{ text: 'First' }]);
});

test('a damaged inbox is named and never overwritten', async () => {
  const { mail, inboxFile } = await makeTeam();
  put(inboxFile('alice'), '[{"from"');
  await expect(mail.send('alice', { from: 'bob', text: 'Hi' })).rejects.toThrow(inboxFile('alice'));
  expect(await mail.peek('alice')).toEqual([]);
  expect(mail.damaged).toMatchObject([{ path: inboxFile('alice') }]);
  expect(readFileSync(inboxFile('alice'), 'utf8')).toBe('[{"from"');
});

test('a config keeps unknown fields, and a newer format is refused', async () => {
  const { home, store } = await makeTeam({ later: { a: 1 } });
  await store.config.update((config) => ({ ...config, paused: true }));
  expect(get(store.config.path)).toMatchObject({ later: { a: 1 }, paused: true });
  put(store.config.path, { formatVersion: 2 });
  await expect(home.openTeam('shop')).rejects.toThrow('newer format');
});

test('names in any script never share a team, whatever their case', async () => {
  const { home } = await makeTeam();
  for (const name of ['調査', '実装', 'a b', 'a.b']) await home.createTeam(configOf(name));
  await expect(home.createTeam(configOf('SHOP'))).rejects.toMatchObject({ code: 'taken' });
  await expect(home.createTeam(configOf('../x'))).rejects.toMatchObject({ code: 'invalid' });
  await expect(home.openTeam('')).rejects.toThrow('a b, a.b, shop, 実装, 調査');
});

test('a removal that was cut off leaves no tasks to the next team of that name', async () => {
  const { home, store } = await makeTeam();
  await store.tasks.create({ subject: 'Old' });
  renameSync(store.dir, `${store.dir}.deleted-1`);
  expect(await home.teamNames()).toEqual([]);
  expect(await (await home.createTeam(configOf('shop'))).tasks.list()).toEqual([]);
});
