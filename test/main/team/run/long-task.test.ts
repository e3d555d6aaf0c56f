import { expect, test } from 'vitest';
import { bash, call, complete, createTask, on, spawn, story, think } from '../../../support/model';
import { BRANCH, errors, makeWorld } from '../../../support/team';

const lead = story(
  on('prompt', [createTask('Count'), spawn('alice')], 'Planned.'),
  on('idle_notification', 'All done.'),
);

const historyOf = ({ body }) => JSON.stringify(body.messages);
const stepsIn = (turn) =>
  Math.max(0, ...[...historyOf(turn).matchAll(/step (\d+) done/g)].map(([, n]) => Number(n)));

/** Alice knows only what her request holds. Her own notes never mention the task. */
function counter(steps, linesEach) {
  return (turn) => {
    const taskId = /(?:Task #|Your task\D+)(\d+)/.exec(historyOf(turn))?.[1];
    if (!taskId || turn.result?.name === 'TaskUpdate') return 'Nothing more to do.';
    const next = stepsIn(turn) + 1;
    if (next > steps) return call('TaskUpdate', { taskId, status: 'completed' });
    const command = `echo ${next} >> count.txt; seq ${linesEach}; echo step $(wc -l < count.txt) done`;
    return [think('One more.'), bash(command)];
  };
}

test('a teammate goes through three compactions and completes its task', async () => {
  const world = await makeWorld(
    { 'team-lead': lead, alice: counter(24, 2000) },
    { server: { contextWindow: 30_000, summary: (turn) => `I have step ${stepsIn(turn)} done.` } },
  );
  const result = await world.run();

  expect(result).toMatchObject({ status: 'finished', tasks: [{ status: 'completed' }] });
  expect(world.repo.show(BRANCH, 'count.txt').split('\n').map(Number)).toEqual(
    Array.from({ length: 24 }, (_, n) => n + 1),
  );
  const { requests, problems } = world.server;
  const compactions = requests.filter(({ compaction }) => compaction).length;
  expect(compactions).toBeGreaterThanOrEqual(3);
  expect(problems).toEqual([]);
  expect(requests.findLast(({ member }) => member === 'alice').history[0].letters).toMatchObject([
    { type: 'prompt', text: expect.stringContaining('Work as alice.') },
    { type: 'summary' },
    { type: 'briefing', text: expect.stringMatching(/#1: Count.*team-lead/s) },
  ]);
  const billed = (await world.store.usage.readAll()).filter((u) => u.purpose === 'compaction');
  expect(billed).toMatchObject(Array(compactions).fill({ member: 'alice', taskId: '1' }));
});

test('a 30-turn task reads at least 85% of its input from the cache', async () => {
  const world = await makeWorld({ 'team-lead': lead, alice: counter(29, 500) });
  await world.run();

  const { input, cacheRead, cacheWrite } = (await world.state('alice')).usage;
  const turns = world.server.requests.filter(({ member }) => member === 'alice');
  expect(turns.length).toBeGreaterThanOrEqual(30);
  expect(cacheRead / (input + cacheRead + cacheWrite)).toBeGreaterThanOrEqual(0.85);
});

test('teammates read what they share of their prompt from the cache', async () => {
  const world = await makeWorld({
    'team-lead': story(on('prompt', [spawn('alice'), spawn('bob', { role: 'tester' })], 'Done.')),
  });
  await world.run();

  const [first, second] = world.server.requests.filter(({ member }) => member !== 'team-lead');
  expect(second.member).not.toBe(first.member);
  expect(second.usage.cache_read_input_tokens).toBeGreaterThan(
    first.usage.cache_creation_input_tokens * 0.9,
  );
});

test('a teammate can read the part of a result that was cut', async () => {
  const big = Array.from({ length: 1000 }, (_, n) =>
    `This is line ${n + 1}.`.padEnd(100, '.'),
  ).join('\n');
  const readRest = ({ result }) =>
    call('read', { file_path: /are in (.*\.txt):/.exec(result.text)[1], view_range: [600, 600] });
  const alice = story(
    on('task_assignment', call('grep', { pattern: 'line' }), readRest, complete(), 'Read.'),
  );
  const world = await makeWorld({ 'team-lead': lead, alice }, { files: { 'big.txt': big } });
  await world.run({ mode: 'acceptEdits' });

  const log = await world.log('alice');
  const [cut, rest] = log.filter(({ kind }) => kind === 'result');
  expect(errors(log)).toEqual([]);
  expect(cut.output).not.toContain('line 600.');
  expect(rest.output).toContain('This is line 600.');
});
