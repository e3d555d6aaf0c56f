import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  bash,
  call,
  cast,
  createTask,
  hold,
  on,
  spawn,
  story,
  write,
} from '../../test/support/model';
import { expect, resultOf, test } from './world';

const SEEDS = process.env.CRASH_SEEDS?.split(',') ?? ['1', '2'];
const KILLS = 4;
const CHECK = 'test -f README.md';

/** Like a real model, it makes a call again if it was told that the call was cut off. */
const untilDone = (calls, closingWords) => (turn) => {
  const results = turn.history.flatMap((exchange) => exchange.results);
  const isDone = ({ name, input }) =>
    results.some(
      (result) => !result.isError && result.name === name && isDeepStrictEqual(result.input, input),
    );
  return calls(turn).find((next) => !isDone(next)) ?? closingWords;
};

const GRAPH = { 1: [], 2: ['1'], 3: ['1'], 4: ['2', '3'] };
const script = cast({
  'team-lead': untilDone(
    () => [
      ...Object.entries(GRAPH).map(([id, blockedBy]) => createTask(`Part ${id}`, { blockedBy })),
      spawn('alice'),
      spawn('bob'),
    ],
    'Done.',
  ),
  '*': untilDone(({ task }) => {
    if (!task) return [];
    const sources = [...GRAPH[task.id].map((id) => `${id}.all`), `${task.id}.own`];
    return [
      write(`${task.id}.own`, task.id),
      bash(`cat ${sources.join(' ')} > ${task.id}.all`),
      call('TaskUpdate', { taskId: task.id, status: 'completed' }),
    ];
  }, 'Landed.'),
});

const roll = (label, below) => createHash('sha256').update(label).digest().readUInt32BE() % below;

for (const seed of SEEDS) {
  test(`a run killed at the points of seed ${seed} resumes to the same tree`, async ({ world }) => {
    test.slow();
    let onRequest = () => {};
    await world.serve(() => {
      onRequest();
      return script;
    });
    const options = ['--team', 'shop', '--check', CHECK, '--mode', 'bypassPermissions', '--json'];

    let args = ['run', 'Build it', ...options];
    for (let kill = 0; kill < KILLS; kill++) {
      // Some requests in, and then some way into whatever that reply sets off.
      let requestsLeft = 2 + roll(`${seed} ${kill} request`, 5);
      const delay = roll(`${seed} ${kill} delay`, 120);
      const { child, ended } = world.start(args);
      onRequest = () => {
        if (--requestsLeft === 0) setTimeout(() => child.kill('SIGKILL'), delay);
      };
      const { signal, code, stderr } = await ended;
      expect(signal === 'SIGKILL' || (kill > 0 && code === 0), stderr).toBe(true);
      args = ['resume', ...options];
    }
    onRequest = () => {};
    const { branch, tasks, unlanded } = resultOf(await world.kumiki(args));

    expect(tasks).toMatchObject(Object.keys(GRAPH).map((id) => ({ id, status: 'completed' })));
    expect(unlanded).toEqual([]);
    const { repo } = world;
    expect(
      Object.fromEntries(repo.filesAt(branch).map((name) => [name, repo.show(branch, name)])),
    ).toEqual({
      'README.md': '# Shop',
      '1.own': '1',
      '2.own': '2',
      '3.own': '3',
      '4.own': '4',
      '1.all': '1',
      '2.all': '12',
      '3.all': '13',
      '4.all': '12134',
    });
    expect(repo.git('status', '--porcelain')).toBe('');
  });
}

test('a run killed in the middle of a review lands nothing until one is finished', async ({
  world,
}) => {
  const { repo } = world;
  const held = hold();
  const submit = call('SubmitReview', { summary: 'Fine.', findings: [] });
  await world.serve(
    cast({
      'team-lead': story(on('prompt', [createTask('Cart'), spawn('alice')], 'Started.')),
      alice: untilDone(
        ({ task }) => [
          write('cart.js', 'x'),
          call('TaskUpdate', { taskId: task.id, status: 'completed' }),
        ],
        'Landed.',
      ),
      'task-reviewer': story(on('Review task', bash('touch litter'), held.before(submit))),
    }),
  );
  const first = world.start(['run', 'Build it', '--team', 'shop', '--reviewer']);
  await held.reached;
  first.child.kill('SIGKILL');
  await first.ended;
  expect(repo.filesAt('kumiki/shop/main')).toEqual(['README.md']);

  held.release();
  const { branch, tasks } = await world.json('resume', '--team', 'shop');
  expect(tasks).toMatchObject([{ status: 'completed' }]);
  expect(repo.filesAt(branch)).toEqual(['README.md', 'cart.js']);
  expect(JSON.stringify(await world.json('log', 'task-reviewer', '--team', 'shop'))).toContain(
    'Fine.',
  );

  await world.json('merge', branch);
  expect((await world.json('team', 'delete', 'shop')).kept).toEqual([]);
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);
});
