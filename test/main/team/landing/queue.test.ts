import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { KUMIKI_IDENTITY } from '../../../../src/main/git/commit/commit-all';
import { openAndRecover } from '../../../../src/main/git/open';
import { Background } from '../../../../src/main/team/background';
import { Changes } from '../../../../src/main/team/changes';
import { changeOf } from '../../../../src/main/team/landing/change';
import { LandingQueue } from '../../../../src/main/team/landing/queue';
import { TeamBranch } from '../../../../src/main/team/team-branch';
import { makeRepo } from '../../../support/repo';
import { scratch } from '../../../support/scratch';

const BRANCH = 'kumiki/shop/main';

/** Queues one job for each file, in order. A check lasts until the test ends it. */
async function queueOf(...files) {
  const repo = makeRepo(join(scratch(), 'shop'), {});
  const start = repo.git('rev-parse', 'HEAD');
  repo.git('branch', BRANCH);
  const branch = new TeamBranch(await openAndRecover(repo.path), BRANCH, KUMIKI_IDENTITY);
  const background = new Background(new Changes());
  onTestFinished(() => background.drain());
  const queue = new LandingQueue(branch, { command: 'check', key: '', parallel: 4 }, background);

  const checks = [];
  const moved = [];
  const landings = [];
  for (const file of files) {
    repo.git('switch', '-q', '--detach', start);
    const change = await changeOf(repo.path, start, { commit: repo.commit({ [file]: file }) });
    const check = ({ commit }, signal) =>
      new Promise((resolve, reject) => {
        const end = (passed) => resolve({ result: { passed } });
        checks.push({ files: repo.filesAt(commit).join(' '), end });
        signal.addEventListener('abort', () => reject(signal.reason));
      });
    const job = { change, message: file, isMerge: false, formerTips: [], check };
    const { signal } = new AbortController();
    const beforeMove = async () => void moved.push(file);
    landings.push(queue.land({ ...job, signal, onStage: () => undefined, beforeMove }));
  }

  return {
    repo,
    moved,
    kinds: async () => (await Promise.all(landings)).map(({ kind }) => kind),
    /** Ends the check of the commit that has just these files, once it has begun. */
    async endCheck(tree, passed) {
      await expect.poll(() => checks.map((one) => one.files)).toContain(tree);
      checks.find((one) => one.files === tree).end(passed);
    },
  };
}

it('lands in the order of arrival, whichever check ends first', async () => {
  const { repo, moved, kinds, endCheck } = await queueOf('a', 'b', 'c');
  for (const tree of ['a b c', 'a b', 'a']) await endCheck(tree, true);

  expect(await kinds()).toEqual(['landed', 'landed', 'landed']);
  expect(moved).toEqual(['a', 'b', 'c']);
  expect(repo.filesAt(BRANCH)).toEqual(['a', 'b', 'c']);
});

it.each([true, false])(
  'checks again without failed work, whatever the check on top of it said (passed: %s)',
  async (passed) => {
    const { repo, kinds, endCheck } = await queueOf('a', 'b');
    await endCheck('a b', passed);
    await endCheck('a', false);
    await endCheck('b', true);

    expect(await kinds()).toEqual(['failed', 'landed']);
    expect(repo.filesAt(BRANCH)).toEqual(['b']);
  },
);

it('checks again on the new tip when someone else moves the branch', async () => {
  const { repo, kinds, endCheck } = await queueOf('a', 'b');
  await endCheck('a b', false);
  repo.git('switch', '-q', '--detach', BRANCH);
  repo.git('branch', '-f', BRANCH, repo.commit({ mine: '' }));
  for (const tree of ['a', 'a mine', 'a b mine']) await endCheck(tree, true);

  expect(await kinds()).toEqual(['landed', 'landed']);
  expect(repo.filesAt(BRANCH)).toEqual(['a', 'b', 'mine']);
});
