import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { sh } from '../git/support';
import { BRANCH, landedTeam } from './landed-team';

const subjects = (user, range) => user.git('log', '--reverse', '--format=%s', range).split('\n');

it('puts one commit a task on the branch, signed and the user’s own, and undoes that', async () => {
  const { root, user, land, merge } = await landedTeam();
  await land('Add tax', { 'tax.js': 'tax\n' });
  await land('Round the cart', { 'cart.js': 'ONE\ntwo\nthree\n' });
  const before = user.commit({ 'mine.js': 'mine\n' }, 'Mine');
  user.write({ 'notes.txt': 'loose\n' });
  sh(
    user.path,
    `ssh-keygen -q -t ed25519 -N '' -f ../key; git config gpg.format ssh; git config commit.gpgSign true
     git config user.signingKey "$PWD/../key"; git config user.name Mika`,
  );
  const hook = (script) =>
    writeFileSync(join(root, 'shop/.git/hooks/commit-msg'), `#!/bin/sh\n${script}`, {
      mode: 0o755,
    });

  hook('! grep -q Round "$1"');
  await expect(merge('merge.apply', { rebase: true })).rejects.toThrow(/commit-msg hook refused/);
  expect(user.git('rev-parse', 'main')).toBe(before);

  hook('true');
  const { tree, tip } = await merge('merge.preview');
  const { commit } = await merge('merge.apply', { rebase: true, tree, tip });
  expect(subjects(user, `${before}..main`)).toEqual(['Add tax', 'Round the cart']);
  expect(user.git('rev-parse', 'main', 'main^{tree}', 'main~2')).toBe(
    `${commit}\n${tree}\n${before}`,
  );
  expect(user.git('log', '--format=%an %cn', `${before}..main`)).toBe('Mika Mika\nMika Mika');
  for (const ref of ['main', 'main~']) expect(user.git('cat-file', '-p', ref)).toContain('gpgsig');
  expect(user.git('status', '--porcelain')).toBe('?? notes.txt');
  expect(await merge('merge.apply', { rebase: true })).toMatchObject({ upToDate: true });

  await merge('merge.undo');
  expect(user.git('rev-parse', 'main')).toBe(before);
  expect(user.git('status', '--porcelain')).toBe('?? notes.txt');
  await expect(merge('merge.apply', { rebase: true, squash: true })).rejects.toThrow(/either/);
});

it('makes a line of merges of the base, and of a task that an earlier version landed in parts', async () => {
  const { user, land, onTeamBranch, merge } = await landedTeam();
  await land('Change the cart', { 'cart.js': 'team\ntwo\nthree\n' });
  await land('Add tax', () => {
    user.git('switch', '-q', '--detach', 'main');
    user.commit({ 'tax.js': 'draft\n' }, 'Saved');
    const work = user.commit({ 'tax.js': 'tax\n' }, 'Saved again');
    user.git('switch', '-q', BRANCH);
    user.git('merge', '-q', '--no-ff', '-m', 'Land #2: Add tax', work);
  });
  const before = user.commit({ 'cart.js': 'mine\ntwo\nthree\n' }, 'Mine');
  onTeamBranch(() => {
    user.git('merge', '-q', '--no-commit', '-s', 'ours', 'main');
    user.commit({ 'cart.js': 'both\ntwo\nthree\n' }, 'Merge main');
  });
  await land('Add docs', { 'docs.md': 'docs\n' });

  await merge('merge.apply', { rebase: true });
  expect(subjects(user, `${before}..main`)).toEqual(['Change the cart', 'Add tax', 'Add docs']);
  expect(user.git('rev-list', '--merges', 'main')).toBe('');
  expect(user.show('main~2', 'cart.js')).toBe('both\ntwo\nthree');
  expect(user.git('diff', 'main', BRANCH)).toBe('');
});

it('finishes a conflict that was resolved by hand, once no ======= is left', async () => {
  const { user, land, merge } = await landedTeam({ 'cart.js': 'one\n\nTitle\n=======\n' });
  await land('Change the cart', { 'cart.js': 'team\n\nTitle\n=======\n' });
  await land('Add tax', { 'tax.js': 'tax\n' });
  const before = user.commit({ 'cart.js': 'mine\n\nTitle\n=======\n' }, 'Mine');
  const { path } = await merge('merge.resolve');

  writeFileSync(join(path, 'cart.js'), 'mine\n=======\nteam\n\nTitle\n=======\n');
  expect((await merge('merge.preview', { byHand: true })).byHand.stage).toBe('open');
  await expect(merge('merge.finish', { rebase: true })).rejects.toThrow(/Still in conflict/);

  writeFileSync(join(path, 'cart.js'), 'mine\nteam\n\nTitle\n=======\n');
  await merge('merge.finish', { rebase: true });
  expect(subjects(user, `${before}..main`)).toEqual(['Change the cart', 'Add tax']);
  expect(user.show('main~', 'cart.js')).toBe('mine\nteam\n\nTitle\n=======');
});

it('shows a file that one side changed and the other deleted as just that', async () => {
  const { user, land, merge } = await landedTeam({ 'cart.js': 'one\n', 'tax.js': 'tax\n' });
  await land('Work', () => {
    user.git('rm', '-q', 'tax.js');
    user.commit({ 'cart.js': 'ONE\n' });
  });
  user.git('rm', '-q', 'cart.js');
  user.commit({ 'tax.js': 'TAX\n' });
  expect((await merge('merge.preview')).files).toMatchObject([
    {
      path: 'cart.js',
      change: 'modified',
      patch: expect.stringContaining('-one\n+ONE'),
      conflict: `main deleted this file, and ${BRANCH} changed it as shown.`,
    },
    { path: 'tax.js', conflict: `${BRANCH} deleted this file, and main changed it as shown.` },
  ]);
});
