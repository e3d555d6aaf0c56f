// Random tasks of random graphs are taken back. TAKE_BACK_SEED and TAKE_BACK_ROUNDS make it long.
import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { landedCommitOf, progressOf } from '../../../../src/shared/task';
import { bash, complete, on, story } from '../../../support/model';
import { randomGraph, seeded } from '../../../support/random';
import { BRANCH, makeWorld, TEAM } from '../../../support/team';

const FIRST = Number(process.env.TAKE_BACK_SEED ?? 1);
const SEEDS = Array.from(
  { length: Number(process.env.TAKE_BACK_ROUNDS ?? 1) },
  (_, at) => FIRST + at,
);
const SIZE = 6;
const TAKE_BACKS = 3;

/** Some tasks need another with no edge to say so: they name its file in theirs, or add to it. */
function teammate(random) {
  const work = ({ task: { id }, letter }) => {
    const blockers = [...letter.text.matchAll(/^- #(\d+)/gm)].map(([, blocker]) => blocker);
    const other = `task-${1 + random.below(SIZE)}`;
    const hidden = random.pick([`echo ${other} >>task-${id}`, `echo by-${id} >>${other}`, ':']);
    return bash(
      [
        ...blockers.map((one) => `test -e task-${one} || touch missing-${one}`),
        `test ! -e task-${id} || touch stale-${id}`,
        `if test -e ${other}; then ${hidden}; fi`,
        `echo by-${id} >>task-${id}`,
      ].join('\n'),
    );
  };
  return story(on('task_assignment', work, complete()));
}

it.each(SEEDS)('keeps the six promises after each take-back, seed %i', async (seed) => {
  const random = seeded(seed);
  const world = await makeWorld({ alice: teammate(random) });
  const { repo, call, server } = world;
  const receipts = await world.sharedFolder();
  const check = `for need in $(cat task-* | grep ^task-); do test -e $need || exit 1; done; touch '${receipts}'/$(git rev-parse HEAD)`;
  await world.api.call('team.create', {
    name: TEAM,
    repo: repo.path,
    lead: false,
    options: { check },
  });
  await call('member.add', { name: 'alice', role: '', prompt: '' });
  await call('task.edit', { edits: randomGraph(random, SIZE) });
  repo.write({ draft: 'Mine' });
  const checkout = () => repo.git('status', '--porcelain=v2', '--branch');
  const mine = checkout();
  const everLanded = new Set();
  let pushed = 'main';

  async function expectPromisesKept() {
    const tasks = await call('task.list');
    const completed = tasks.filter(({ status }) => status === 'completed');
    const ids = completed.map(({ id }) => id);
    const line = repo.git('rev-list', BRANCH).split('\n');
    for (const task of completed) {
      // An edge carries code.
      expect(ids).toEqual(expect.arrayContaining(task.blockedBy));
      const before = repo.filesAt(progressOf(task).landing.from);
      expect(before).toEqual(expect.arrayContaining(task.blockedBy.map((id) => `task-${id}`)));
      // Done means landed.
      expect(line).toContain(landedCommitOf(task));
      expect(readdirSync(receipts)).toContain(landedCommitOf(task));
      everLanded.add(landedCommitOf(task));
    }
    // And nothing else has.
    expect(repo.filesAt(BRANCH)).toEqual(['README.md', ...ids.map((id) => `task-${id}`)]);
    const authors = ids.flatMap((id) => repo.show(BRANCH, `task-${id}`).match(/(?<=by-)\d+/g));
    expect(ids).toEqual(expect.arrayContaining(authors));
    expect(repo.git('rev-list', '--merges', BRANCH)).toBe('');
    // Your checkout is yours, and so is what you pushed.
    expect(checkout()).toBe(mine);
    expect(line).toContain(repo.git('rev-parse', pushed));
    // Nothing is lost.
    const held = repo.git('rev-list', '--glob=refs/*').split('\n');
    expect(held).toEqual(expect.arrayContaining([...everLanded]));
    return tasks;
  }

  for (let round = 0; round < TAKE_BACKS; round++) {
    expect((await world.resume()).status).toBe('finished');
    const before = await expectPromisesKept();
    if (before.length === 0) return;
    const [tip, requests] = [repo.git('rev-parse', BRANCH), server.requests.length];
    if (random.below(4) === 0) {
      pushed = random.pick(repo.git('rev-list', BRANCH, `^${pushed}`).split('\n')) || pushed;
      repo.git('update-ref', `refs/remotes/origin/${round}`, pushed);
    }
    const choice = { id: random.pick(before).id, delete: random.below(4) === 0 };

    // Only you grant power.
    const agent = world.open({ isAgent: true });
    await expect(agent.call('task.revert', { team: TEAM, ...choice })).rejects.toThrow(/user/);
    const { affected } = await call('task.revert', choice);
    const after = await expectPromisesKept();
    const gone = before.filter(
      ({ id }) => after.find((one) => one.id === id)?.status !== 'completed',
    );
    expect(affected.map(({ id }) => id).sort()).toEqual(gone.map(({ id }) => id));
    expect(before.length - after.length).toBe(affected.filter(({ isDeleted }) => isDeleted).length);

    if (random.below(3) === 0) {
      await call('task.undoRevert', choice);
      expect(repo.git('rev-parse', BRANCH)).toBe(tip);
      expect((await expectPromisesKept()).map(landedCommitOf)).toEqual(before.map(landedCommitOf));
    }
    // Waiting is free.
    expect(server.requests).toHaveLength(requests);
  }
});
