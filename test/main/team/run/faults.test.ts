import { expect, test } from 'vitest';
import { settingsSchema } from '../../../../src/shared/project/settings';
import {
  bash,
  complete,
  createTask,
  flaky,
  meeting,
  on,
  PASSING_FAULTS,
  spawn,
  story,
  think,
  write,
} from '../../../support/model';
import { BRANCH, errors, makeWorld } from '../../../support/team';

const NAMES = ['alice', 'bob', 'carol', 'dave', 'erin'];
const INPUT = ['input_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens'];

/** Five tasks at once, five that each build on two of those, and one that builds on all. */
async function buildShop(server) {
  const together = meeting(NAMES.length);
  const tasks = [
    ...[1, 2, 3, 4, 5].map((n) => createTask(`part${n}`)),
    ...[1, 2, 3, 4, 5].map((n) => createTask(`pair${n}`, { blockedBy: [n, (n % 5) + 1] })),
    createTask('whole', { blockedBy: [6, 7, 8, 9, 10] }),
  ];
  const build = ({ task: { subject } }) => {
    const n = Number(subject.at(-1));
    if (subject.startsWith('part')) return together(write(`${subject}.txt`, `${subject}\n`));
    const sources = subject === 'whole' ? 'pair?.txt' : `part${n}.txt part${(n % 5) + 1}.txt`;
    // It appends, so a call that ran twice would change the tree.
    return [think('Join them.'), bash(`cat ${sources} >> ${subject}.txt`)];
  };
  const world = await makeWorld(
    {
      'team-lead': story(
        on('prompt', [...tasks, ...NAMES.map((name) => spawn(name))], 'Planned.'),
        on('idle_notification', 'All done.'),
      ),
      '*': story(on('task_assignment', build, complete(), 'Landed.')),
    },
    { server },
  );
  await world.home.writeSettings(settingsSchema.parse({ stallSeconds: 3 }));
  const result = await world.run();
  return { ...world, result, tree: world.repo.git('rev-parse', `${BRANCH}^{tree}`) };
}

test('a team of five builds the same tree while 30% of its requests fail', async () => {
  const calm = await buildShop({});
  const stormy = await buildShop({ fault: flaky(0.3, 5), retryAfter: 0.2 });

  expect(stormy.result).toMatchObject({ status: 'finished', summary: 'All done.', unlanded: [] });
  expect(stormy.result.tasks).toHaveLength(11);
  expect(stormy.tree).toBe(calm.tree);
  expect(stormy.repo.show(BRANCH, 'whole.txt').split('\n')).toHaveLength(10);
  for (const name of ['team-lead', ...NAMES]) expect(errors(await stormy.log(name))).toEqual([]);

  const { requests, problems } = stormy.server;
  const faults = requests.flatMap(({ fault }) => fault ?? []);
  expect(problems).toEqual([]);
  expect(new Set(faults)).toEqual(new Set(PASSING_FAULTS));
  expect(faults.length / requests.length).toBeGreaterThanOrEqual(0.3);

  const { events } = await stormy.call('activity.read');
  expect(events).toContainEqual(
    expect.objectContaining({ state: 'retrying', retryAt: expect.any(Number) }),
  );
  const { usage } = await stormy.call('team.show');
  expect(usage.input + usage.cacheRead + usage.cacheWrite).toBe(
    requests
      .flatMap(({ usage }) => INPUT.map((kind) => usage?.[kind] ?? 0))
      .reduce((a, b) => a + b),
  );
});
