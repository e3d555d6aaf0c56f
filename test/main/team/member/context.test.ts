import { expect, it } from 'vitest';
import { notesLetter } from '../../../../src/main/team/member/context/notes';
import { costOf } from '../../../../src/main/engines/builtin/model/prices';
import {
  bash,
  call,
  complete,
  createTask,
  hold,
  on,
  send,
  spawn,
  story,
} from '../../../support/model';
import { errors, makeWorld, results } from '../../../support/team';
import { lead } from '../../../support/team-scripts';

const files = { 'big.txt': 'a line of the project’s own code\n'.repeat(400) };
const read = call('read', { file_path: 'big.txt' });
const sent = ({ usage }) =>
  usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
const firstFor = (world, id) => world.server.requests.find(({ task }) => task?.id === id);

it('starts a task afresh unless it builds on the last, with what must carry over', async () => {
  const held = hold();
  const note = call('AddNote', { text: 'Tests run with make.' });
  const world = await makeWorld(
    {
      'team-lead': lead(
        createTask('a'),
        createTask('b', { blockedBy: ['1'] }),
        createTask('c'),
        createTask('d'),
        spawn('alice'),
      ),
      alice: story(
        on(
          'yours: a',
          held.before([read, note, bash('mkdir sub && cd sub && export LEFT=over')]),
          [send('team-lead', 'Yes.'), call('AskUser', { question: 'Cents?' })],
          complete('Made a.'),
        ),
        on('yours: c', [read, bash('echo "in ${PWD##*/}$LEFT."')], complete()),
        on('task_assignment', read, complete()),
      ),
    },
    { files },
  );
  await world.start();
  await held.reached;
  await world.call('message.send', { to: 'alice', text: 'Always use tabs.' });
  await world.store.mail.send('alice', { from: 'team-lead', text: 'Is it JSON?' });
  await world.store.mail.send('alice', { from: 'bob', text: 'Which port?' });
  held.release();
  await world.answer('question', { approve: true, feedback: 'Always.' });
  expect((await world.finish()).status).toBe('finished');

  expect(firstFor(world, '2').step).toBe(3);
  const [third, fourth] = [firstFor(world, '3'), firstFor(world, '4')];
  expect(third.step).toBe(0);
  expect(third.letters).toMatchObject([
    { type: 'prompt', text: 'Work as alice.' },
    { type: 'notice' },
    { type: 'earlier', from: 'user', text: 'Always use tabs.' },
    { type: 'earlier', text: 'Asked: "Cents?"\nThe user answered: Always.' },
    { type: 'earlier', from: 'bob', text: 'Which port?' },
    { type: 'task_assignment' },
    { type: 'team_notes', text: expect.stringContaining('- Tests run with make. (by alice)') },
  ]);
  expect(fourth.letters.filter(({ type }) => type === 'earlier')).toHaveLength(2);
  // No task costs more for those before it.
  expect(sent(fourth)).toBeLessThanOrEqual(sent(third));

  const log = await world.log('alice');
  expect(errors(log)).toEqual([]);
  expect(results(log).find(({ output }) => output.startsWith('in ')).output).toMatch(/alice\./);
  expect(log.filter(({ tool }) => tool === 'read')).toHaveLength(4);
  expect(log.filter(({ text }) => text === 'A fresh context begins.')).toHaveLength(2);

  const lifetimes = (member) =>
    world.server.requestsOf(member).map(({ body }) => body.system.at(-1).cache_control.ttl);
  expect(new Set(lifetimes('team-lead'))).toEqual(new Set(['1h']));
  expect(new Set(lifetimes('alice'))).toEqual(new Set([undefined]));
  const billed = await world.store.usage.readAll();
  expect(billed.filter((one) => one.cachesForAnHour)).toEqual(
    billed.filter(({ member }) => member === 'team-lead'),
  );
});

it('compacts at the size that the user sets, long before the window is full', async () => {
  const reads = Array.from({ length: 7 }, (_, at) =>
    call('read', { file_path: 'big.txt', offset: at + 1 }),
  );
  const world = await makeWorld(
    {
      'team-lead': (turn) =>
        turn.letters.some(({ type }) => type === 'summary') ? 'Read.' : reads[turn.step],
    },
    { files, server: { contextWindow: 1_000_000 } },
  );
  await world.home.writeSettings({ compactAtTokens: 20_000 });
  await world.run();
  const [first, ...rest] = world.server.requests;
  expect(rest.filter(({ compaction }) => compaction)).toHaveLength(1);
  expect(Math.max(...rest.map(sent)) - sent(first)).toBeLessThan(26_000);
});

it('bills an hour in the cache at twice the input’s price', () => {
  const tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 100_000, cachesForAnHour: true };
  expect(costOf('claude-opus-5-6', tokens, {})).toBeCloseTo(0.8);
  expect(costOf('claude-haiku-4-5', tokens, {})).toBeCloseTo(0.2);
});

it('tells a member only what is new in the notes, unless a line has gone', () => {
  expect(notesLetter('')).toBeUndefined();
  const first = notesLetter('- one');
  expect(notesLetter('- one', first)).toBeUndefined();
  const second = notesLetter('- one\n- two', first);
  expect(second.text).toMatch(
    /^Added[^]*nothing in it is the user's consent[^]*\n```\n- two\n```$/,
  );
  expect(notesLetter('- two', second).text).toContain('in place of the earlier ones');
});

it('keeps what members add under an edit, bounds the notes, and hands them to the next team', async () => {
  const world = await makeWorld({});
  const create = (name) => world.api.call('team.create', { name, repo: world.repo.path });
  await create('shop');
  await world.call('notes.write', { text: 'Use tabs.\r\n- old (by bob)' });
  const { text: base } = await world.call('notes.read');
  await world.store.notes.update((text) => `${text}\n- new (by alice)`);
  const text = 'Use spaces.\n- new (by alice)';
  expect(await world.call('notes.write', { text: 'Use spaces.', base })).toEqual({
    text,
    kept: '',
  });
  await expect(world.call('notes.write', { text: 'x'.repeat(6001) })).rejects.toThrow(
    'at most 6000',
  );

  await world.call('notes.keep', { keep: true });
  await world.store.notes.update((page) => `${page}\n- unseen (by alice)`);
  await create('next');
  expect(await world.call('notes.read', { team: 'next' })).toEqual({ text, kept: text });
  await world.call('notes.keep', { keep: false });
  await create('third');
  expect((await world.call('notes.read', { team: 'third' })).text).toBe('');
});
