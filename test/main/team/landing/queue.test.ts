import { join } from 'node:path';
import { expect, it } from 'vitest';
import { KUMIKI_IDENTITY } from '../../../../src/main/git/commit/commit-all';
import { Background } from '../../../../src/main/team/background';
import { Changes } from '../../../../src/main/team/changes';
import { changeOf } from '../../../../src/main/team/landing/change';
import { LandingQueue } from '../../../../src/main/team/landing/queue';
import { TeamBranch } from '../../../../src/main/team/team-branch';
import { makeRepo } from '../../../support/repo';
import { scratch } from '../../../support/scratch';

/** Lands a commit for each set of files, all made from one base. The check fails on a file `bad`. */
async function landAll(...works) {
  const repo = makeRepo(join(scratch(), 'repo'));
  const { path: root, git } = repo;
  git('branch', 'team');
  const base = git('rev-parse', 'team');
  const changes = [];
  for (const files of works) {
    git('switch', '-q', '--detach', base);
    changes.push(await changeOf(root, base, { commit: repo.commit(files) }));
  }
  const branch = new TeamBranch({ root, commonDir: join(root, '.git') }, 'team', KUMIKI_IDENTITY);
  const background = new Background(new Changes());
  const queue = new LandingQueue(branch, { command: 'check', key: '', parallel: 3 }, background);
  const passed = [];
  const landings = await Promise.all(
    changes.map((change) =>
      queue.land({
        change,
        message: 'Land',
        formerTips: () => [],
        signal: background.signal,
        onStage: () => undefined,
        finish: async ({ kind }) => kind,
        beforeMove: async () => undefined,
        check: async ({ commit }) => {
          const isGood = !repo.filesAt(commit).includes('bad');
          if (isGood) passed.push(commit);
          return { result: { passed: isGood } };
        },
      }),
    ),
  );
  await background.drain();
  return { repo, passed, kinds: landings.map(({ kind, outcome }) => outcome ?? kind) };
}

it('keeps work that fails out of the result of the work behind it', async () => {
  const { repo, passed, kinds } = await landAll({ a: '' }, { bad: '' }, { c: '' });
  expect(kinds).toEqual(['landed', 'failed', 'landed']);
  expect(repo.filesAt('team')).toEqual(['README.md', 'a', 'c']);
  expect(repo.git('log', '--format=%s', 'team')).toBe('Land\nLand\nStart');
  expect(passed).toContain(repo.git('rev-parse', 'team'));
  expect(repo.git('for-each-ref', 'refs/kumiki/pins')).toBe('');
});

it('turns away conflicts and markers, and lands nothing twice', async () => {
  const marked = { m: '<<<<<<< ours\n=======\n>>>>>>> theirs\n' };
  const { kinds } = await landAll(marked, { a: '1\n' }, { a: '2\n' }, { a: '1\n' });
  expect(kinds).toEqual(['markers', 'landed', 'conflict', 'unchanged']);
});
