import { existsSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { get, makeTeam, put, startWorker, taskOf } from './support';

const range = (count) => Array.from({ length: count }, (_, index) => index);

async function makeCrowd() {
  const workers = await Promise.all(range(8).map(() => startWorker()));
  const team = await makeTeam();
  const all = (job, args) =>
    Promise.all(workers.map((one, n) => one.run(team.home, job, ...args(n))));
  return { ...team, all };
}

test('eight processes claim 200 tasks once each, share no id and close no cycle', async () => {
  const { all, tasks, taskFile } = await makeCrowd();
  for (const n of range(200)) put(taskFile(n + 1), taskOf(n + 1));

  const claims = await all('claimAll', (n) => [`w${n}`]);
  expect(
    claims
      .flat()
      .map(Number)
      .sort((a, b) => a - b),
  ).toEqual(range(200).map((n) => n + 1));
  claims.forEach((ids, n) => ids.forEach((id) => expect(get(taskFile(id)).owner).toBe(`w${n}`)));

  await all('create', () => [5]);
  expect(await tasks.list()).toHaveLength(240);

  const ring = await all('link', (n) => [String(n + 1), String(((n + 1) % 8) + 1)]);
  expect(ring.sort()).toEqual(['cycle', ...range(7).map(() => 'ok')]);
});

test('eight processes that send 100 messages each lose none', async () => {
  const { all, mail } = await makeCrowd();
  await all('send', (n) => [`w${n}`, 100]);
  const inbox = await mail.peek('alice');
  for (const n of range(8)) {
    expect(inbox.filter(({ from }) => from === `w${n}`).map(({ text }) => Number(text))).toEqual(
      range(100),
    );
  }
});

test('a crash between the two ends of an edge leaves both, and its locks hold nobody up', async () => {
  const { home, reopen, taskFile } = await makeTeam();
  for (const id of [1, 2]) put(taskFile(id), taskOf(id));
  const worker = await startWorker();
  await worker.run(home, 'dieBefore', '.json', 2);
  await worker.run(home, 'link', '2', '1');
  expect(existsSync(`${taskFile(1)}.lock`)).toBe(true);

  await reopen().tasks.list();
  expect([get(taskFile(1)).blocks, get(taskFile(2)).blockedBy]).toEqual([['2'], ['1']]);
  expect(existsSync(`${taskFile(1)}.lock`)).toBe(false);
});

test('a crash while mail moves delivers it once', async () => {
  const { home, mail } = await makeTeam();
  const { id } = await mail.send('alice', { from: 'bob', text: 'One' });
  await mail.send('alice', { from: 'bob', text: 'Two' });
  const worker = await startWorker();
  await worker.run(home, 'dieBefore', 'alice.json', 1);
  await worker.run(home, 'acknowledge', [id]);
  expect(await mail.delivered.readAll()).toHaveLength(1);

  await mail.acknowledge(
    'alice',
    (await mail.peek('alice')).map((one) => one.id),
  );
  expect((await mail.delivered.readAll()).map(({ text }) => text)).toEqual(['One', 'Two']);
  expect(await mail.peek('alice')).toEqual([]);
});

test('the lease names its holder, and only one takes it from the dead', async () => {
  const { home, store, reopen } = await makeTeam();
  const worker = await startWorker();
  await worker.run(home, 'lease');
  await expect(store.lease.acquire('me')).rejects.toThrow(`a worker (process ${worker.pid})`);
  const heard = vi.fn();
  onTestFinished(await store.lease.watch(heard));

  await worker.kill();
  expect(await store.lease.holder()).toBeUndefined();
  await expect.poll(() => heard.mock.calls.length).toBeGreaterThan(0);
  const tries = await Promise.allSettled(range(6).map(() => reopen().lease.acquire('me')));
  expect(tries.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
});

test('writes that the disk cuts short are refused, and lose nothing stored', async () => {
  const { home, store, tasks, mail } = await makeTeam();
  const task = await tasks.create({ subject: 'Small' });
  const sent = await mail.send('alice', { from: 'bob', text: 'Small' });
  await store.events.append({ type: 'run', at: 1, phase: 'started' });

  const worker = await startWorker('ulimit -f 64; export TSX_DISABLE_CACHE=1');
  expect(await worker.run(home, 'writeBig', 'x'.repeat(90_000))).toEqual(
    range(4).map(() => 'refused'),
  );
  await store.events.append({ type: 'run', at: 3, phase: 'ended' });
  expect(await tasks.list()).toEqual([task]);
  expect(await mail.peek('alice')).toEqual([sent]);
  expect((await store.events.readAll()).map(({ at }) => at)).toEqual([1, 3]);
});
