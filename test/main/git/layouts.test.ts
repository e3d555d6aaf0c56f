import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { on, story } from '../../support/model';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { BRANCH, makeWorld } from '../../support/team';
import { openApi, sh } from './support';

/** Each turns `shop` into a checkout whose git folder is not its `.git`, and names that checkout. */
const APART = {
  'a submodule': `git init -q mall; cd mall
    git -c protocol.file.allow=always submodule -q add ../shop shop; echo mall/shop`,
  'a checkout with a separate git folder': `git -C shop init -q --separate-git-dir ../store; echo shop`,
  'a checkout whose git folder is the .git of another folder': `mkdir store
    git -C shop init -q --separate-git-dir ../store/.git; echo shop`,
};

/** The user is on `main`. A worktree is on `work`, which adds cart.js. */
function shop(layout = 'echo shop') {
  const root = scratch();
  makeRepo(join(root, 'shop'));
  const user = repoAt(join(root, sh(root, layout).trim()));
  const work = repoAt(join(root, 'work'));
  user.git('worktree', 'add', '-q', '-b', 'work', work.path);
  work.commit({ 'cart.js': 'cart\n' });
  const api = openApi();
  const merge = (from) =>
    api.call('merge.apply', { repo: from.path, branch: 'work', into: 'main' });
  return { user, work, api, merge };
}

describe.each(Object.keys(APART))('in %s', (name) => {
  it('a merge and its undo bring the files along', async () => {
    const { user, api, merge } = shop(APART[name]);
    await merge(user);
    expect(user.git('status', '--porcelain')).toBe('');
    expect(readFileSync(join(user.path, 'cart.js'), 'utf8')).toBe('cart\n');
    await api.call('merge.undo', { repo: user.path });
    expect(user.git('status', '--porcelain')).toBe('');
    expect(existsSync(join(user.path, 'cart.js'))).toBe(false);
  });

  it('the main checkout is listed by its own folder', async () => {
    const { user, work, api } = shop(APART[name]);
    const listed = await api.call('worktree.list', { repo: user.path });
    expect(listed.map(({ path }) => path)).toEqual([user.path, work.path]);
  });
});

describe('a merge from another worktree', () => {
  it('brings along the files of a submodule', async () => {
    const { user, work, merge } = shop(APART['a submodule']);
    await merge(work);
    expect(user.git('status', '--porcelain')).toBe('');
    expect(existsSync(join(user.path, 'cart.js'))).toBe(true);
  });

  it('is refused if git does not know where the branch is checked out', async () => {
    const { user, work, merge } = shop(APART['a checkout with a separate git folder']);
    const before = user.git('rev-parse', 'main');
    await expect(merge(work)).rejects.toThrow('do this from that checkout');
    expect(user.git('rev-parse', 'main')).toBe(before);
  });
});

it('says what to do with a team whose repository was moved', async () => {
  const { repo, run, resume } = await makeWorld({ 'team-lead': story(on('prompt', 'Done.')) });
  await run();
  renameSync(repo.path, `${repo.path} moved`);
  await expect(resume()).rejects.toThrow(`move it back to go on, or merge ${BRANCH} where it is`);
});
