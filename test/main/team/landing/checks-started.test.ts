import { setImmediate } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { Background } from '../../../../src/main/team/background';
import { Changes } from '../../../../src/main/team/changes';
import { LandingQueue } from '../../../../src/main/team/landing/queue';

// With no git the queue answers at once, so it has started all that it will before each check ends.
// A commit is the names of the work in it.
const branch = vi.hoisted(() => ({ at: '' }));
vi.mock('../../../../src/main/team/landing/candidate', () => ({
  buildCandidate: async (_cwd, base, { change }) => ({
    kind: 'commit',
    commit: `${base} ${change.commit}`,
  }),
}));
vi.mock('../../../../src/main/git/safety/pin', () => ({
  buildPinned: (_repo, _pin, build) => build(),
  unpinAll: async () => undefined,
}));
vi.mock('../../../../src/main/git/worktree/admin', () => ({ checkoutsOf: async () => [] }));
vi.mock('../../../../src/main/git/refs', () => ({
  branchRef: (name) => name,
  moveRef: async (_cwd, _ref, to) => (branch.at = to),
}));

/** Eight teammates land 50 tasks. A round is the time of one check. */
async function land(failsFirst) {
  branch.at = '';
  const background = new Background(new Changes());
  const queue = new LandingQueue(
    { repo: {}, tip: async () => branch.at },
    { command: 'check', key: '', parallel: 8 },
    background,
  );
  const running = [];
  let [started, rounds, next, isOver] = [0, 0, 0, false];
  const tryToLand = (commit) =>
    queue.land({
      change: { commit },
      signal: background.signal,
      onStage: () => undefined,
      beforeMove: async () => undefined,
      finish: async () => 'Landed.',
      check: async (what) => {
        started++;
        await new Promise((resolve) => running.push(resolve));
        return { result: { passed: !what.commit.includes('bug') } };
      },
    });
  const teammate = async () => {
    for (let id = next++; id < 50; id = next++) {
      if (failsFirst(id)) expect((await tryToLand('bug')).kind).toBe('failed');
      expect((await tryToLand(`task-${id}`)).kind).toBe('done');
    }
  };
  const all = Promise.all(Array.from({ length: 8 }, teammate)).finally(() => (isOver = true));
  for (await setImmediate(); !isOver; rounds++) {
    for (const end of running.splice(0)) await setImmediate(end());
  }
  await all;
  return { started, rounds };
}

it('checks each task once, eight at a time, while all pass', async () => {
  expect(await land(() => false)).toEqual({ started: 50, rounds: 7 });
});

it.each([0, 1, 2, 3, 4])(
  'starts at most 1.4 checks a task when one in five fails (%i)',
  async (at) => {
    expect((await land((id) => id % 5 === at)).started).toBeLessThanOrEqual(50 * 1.4);
  },
);

it('runs checks side by side again once they pass', async () => {
  expect((await land((id) => id === 0)).rounds).toBeLessThan(25);
});
