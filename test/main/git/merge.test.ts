import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { collectGarbage, contentsOf, openApi, sh } from './support';
import { SITE } from '../../support/github';
import { stubGitHub } from '../../support/stub-github';

afterEach(() => vi.unstubAllEnvs());

/** `work` changes app.js, deletes old.js and adds three files; `main` has moved on too. */
function shop() {
  const user = makeRepo(join(scratch(), 'my shop'), {
    '.gitignore': '*.local\ndata\n',
    'app.js': 'one\n',
    'old.js': 'old\n',
    'mine.js': 'mine\n',
    'staged.js': 'staged\n',
  });
  sh(
    user.path,
    `git switch -qc work; echo two >app.js; rm old.js; mkdir lib; echo cart >lib/cart.js
     echo x >app.local; echo x >data; git add -A; git add -f app.local data; git commit -qm 'Add a cart'
     git switch -q main; echo more >more.js; git add -A; git commit -qm More`,
  );
  const api = openApi();
  const request = { repo: user.path, branch: 'work', into: 'main' };
  const call = (name, more = {}) => api.call(name, { ...request, ...more });
  const state = () => ({
    files: contentsOf(user.path, /^\/\.git$/),
    index: user.git('ls-files', '--stage', '-v'),
    refs: user.git('for-each-ref', 'refs/heads', 'refs/stash'),
    locked: existsSync(join(user.path, '.git/index.lock')),
  });
  const hook = (name, script) =>
    writeFileSync(join(user.path, '.git/hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const read = (name) => readFileSync(join(user.path, name), 'utf8');
  return { user, api, call, state, hook, read };
}

async function trust(user, call, settings) {
  user.write({ '.kumiki.json': JSON.stringify(settings) });
  await call('repo.trust', { digest: (await call('repo.inspect')).trust.digest });
}

const DIRTY = `echo edit >>mine.js; echo edit >>staged.js; git add staged.js; echo again >>staged.js
  echo new >notes.txt; echo secret >env.local; touch app.js`;

describe('merging', () => {
  it('previews without touching anything', async () => {
    const { user, call, state } = shop();
    sh(user.path, `${DIRTY}; echo edit >>app.js`);
    const before = state();
    const preview = await call('merge.preview');
    expect(preview).toMatchObject({
      commits: [{ subject: 'Add a cart' }],
      conflicts: [],
      inTheWay: ['app.js'],
      untouched: 3,
      message: 'Merge work into main\n\n- Add a cart',
    });
    expect(preview.files.map(({ path }) => path)).not.toContain('more.js');
    expect(preview.files[0]).toMatchObject({ path: 'app.js', patch: '@@ -1 +1 @@\n-one\n+two\n' });
    expect(state()).toEqual(before);
  });

  it.each([false, true])('keeps uncommitted work, and is undone (squash: %s)', async (squash) => {
    const { user, call, state, read } = shop();
    sh(user.path, DIRTY);
    const [before, status] = [state(), user.git('status', '--short')];
    const { commit } = await call('merge.apply', { squash, message: '#1 カート\n\nWhy.' });
    expect(user.git('log', '-1', '--format=%H %an %B')).toBe(`${commit} Test #1 カート\n\nWhy.`);
    expect(user.git('log', '-1', '--format=%P').split(' ')).toHaveLength(squash ? 1 : 2);
    expect([read('app.js'), read('env.local')]).toEqual(['two\n', 'secret\n']);
    expect(user.git('status', '--short')).toBe(status);
    expect(await call('merge.apply', { squash })).toMatchObject({ commit, upToDate: true });

    await call('merge.undo');
    expect(state()).toEqual(before);
    await expect(call('merge.undo')).rejects.toMatchObject({ code: 'not_found' });
  });

  it.each([
    ['an edit', 'app.js', 'echo x >>app.js'],
    ['a staged edit', 'app.js', 'echo x >>app.js; git add app.js; echo one >app.js'],
    ['a hidden edit', 'old.js', 'git update-index --skip-worktree old.js; echo x >>old.js'],
    ['a deletion', 'app.js', 'rm app.js'],
    ['an untracked file', 'lib/cart.js', 'mkdir lib; echo x >lib/cart.js'],
    ['an ignored file', 'app.local', 'echo mine >app.local'],
    ['an ignored folder', 'data/rows', 'mkdir data; echo x >data/rows'],
    ['a link where a folder must be', 'lib', 'mkdir ../far; ln -s ../far lib'],
  ])('stops at %s, and names it', async (_what, name, script) => {
    const { user, call, state } = shop();
    sh(user.path, script);
    const before = state();
    await expect(call('merge.apply')).rejects.toThrow(`your own work in ${name}:`);
    expect(state()).toEqual(before);
  });

  it('turns a folder into a file and back', async () => {
    const { user, call, read } = shop();
    await call('merge.apply');
    sh(
      user.path,
      'git switch -q work; git rm -rq lib; echo flat >lib; git add lib; git commit -qm Flat; git switch -q main',
    );
    await call('merge.apply');
    expect(read('lib')).toBe('flat\n');
    await call('merge.undo');
    expect(read('lib/cart.js')).toBe('cart\n');
  });

  it('moves only the ref of a branch that is not checked out', async () => {
    const { user, call, read } = shop();
    user.git('switch', '-c', 'elsewhere');
    await call('merge.apply');
    expect([user.show('main', 'app.js'), read('app.js')]).toEqual(['two', 'one\n']);
  });

  it('updates the linked worktree that the branch is checked out in', async () => {
    const { user, call } = shop();
    sh(user.path, 'git switch -q --detach; git worktree add -q ../linked main');
    await call('merge.apply');
    expect(sh(join(user.path, '../linked'), 'cat app.js; git status --short')).toBe('two\n');
  });

  it('updates the checkout when the branch is named by an alias', async () => {
    const { user, call, read } = shop();
    user.git('symbolic-ref', 'refs/heads/master', 'refs/heads/main');
    expect(await call('merge.apply', { into: 'master' })).toMatchObject({ into: 'main' });
    expect([read('app.js'), user.git('status', '--short')]).toEqual(['two\n', '']);
  });

  it('refuses a result that is not the one that was looked at', async () => {
    const { user, call } = shop();
    const { tip, tree } = await call('merge.preview');
    const later = user.commit({ 'later.js': 'later\n' });
    await expect(call('merge.apply', { tip, tree })).rejects.toThrow('since the preview');
    expect(user.git('rev-parse', 'main')).toBe(later);
  });

  it("waits for the user's own git, and leaves its lock alone", async () => {
    const { user, call, state } = shop();
    user.write({ '.git/index.lock': '' });
    const before = state();
    await expect(call('merge.apply')).rejects.toMatchObject({ code: 'busy' });
    expect(state()).toEqual(before);
  });

  it('refuses during a bisect, and when the branch has changed since the preview', async () => {
    const { user, call } = shop();
    await expect(call('merge.apply', { tip: 'older' })).rejects.toThrow('since the preview');
    sh(user.path, 'git bisect start; git checkout -q --detach');
    await expect(call('merge.apply')).rejects.toThrow('A bisect is under way');
  });

  it('rolls back when git cannot write a file', async () => {
    const { user, call, state } = shop();
    sh(
      user.path,
      `echo 'cart.js filter=x' >.git/info/attributes; git config filter.x.smudge false
      git config filter.x.clean cat; git config filter.x.required true`,
    );
    const before = state();
    await expect(call('merge.apply')).rejects.toMatchObject({ code: 'git' });
    expect(state()).toEqual(before);
  });

  it.each([false, true])(
    'brings a deleted branch back as it is undone (squash: %s)',
    async (squash) => {
      const { user, call } = shop();
      const work = user.git('rev-parse', 'work');
      await call('merge.apply', { message: 'Merge', squash });
      user.git('branch', '-D', 'work');
      expect(await call('merge.undo')).toMatchObject({ restored: 'work' });
      expect(user.git('rev-parse', 'work')).toBe(work);

      await call('merge.apply', { message: 'Merge again', squash });
      user.git('branch', '-f', 'work', 'main~');
      collectGarbage(user);
      const { restored } = await call('merge.undo');
      expect(restored).toMatch(/^kumiki-undone-/);
      expect(user.git('show', `${restored}:lib/cart.js`)).toBe('cart');
    },
  );

  it('is not undone over a later commit or a later edit', async () => {
    const { user, call } = shop();
    await call('merge.apply');
    user.write({ 'lib/cart.js': 'my edit' });
    await expect(call('merge.undo')).rejects.toThrow('lib/cart.js');
    user.commit({});
    await expect(call('merge.undo')).rejects.toThrow('main has moved on');
  });

  it.each([
    ['reset -q --hard HEAD~', 'main no longer holds that merge'],
    ['branch -m main trunk', 'There is no branch main any more'],
  ])('does not advise a revert after git %s', async (command, cause) => {
    const { user, call } = shop();
    await call('merge.apply');
    user.git(...command.split(' '));
    await expect(call('merge.undo')).rejects.toThrow(cause);
  });

  it('is refused, also in the preview, over a conflict that a stash left', async () => {
    const { user, call, state } = shop();
    sh(
      user.path,
      'echo 1 >mine.js; git stash; echo 2 >mine.js; git commit -qam 2; ! git stash pop',
    );
    const before = state();
    const cause = 'unresolved conflicts in mine.js';
    expect((await call('merge.preview')).obstacle).toContain(cause);
    await expect(call('merge.apply')).rejects.toThrow(cause);
    expect(state()).toEqual(before);
  });
});

describe("the user's git settings", () => {
  it('runs the commit hooks, which see the merge and can change it', async () => {
    const { user, call, hook, read } = shop();
    hook('pre-commit', 'git diff --cached --name-only >list; git add list');
    hook('commit-msg', 'echo "Reviewed-by: hook" >>"$1"');
    hook('post-merge', 'cat app.js >.git/after; exit 1');
    const { warnings } = await call('merge.apply');
    expect(read('list')).toBe('app.js\napp.local\ndata\nlib/cart.js\nold.js\n');
    expect(user.git('log', '-1', '--format=%B')).toContain('Reviewed-by: hook');
    expect([read('.git/after'), warnings]).toEqual([
      'two\n',
      [expect.stringContaining('pre-commit hook changed list.'), 'Your post-merge hook failed.'],
    ]);
    expect(user.git('worktree', 'list')).not.toContain('\n');
  });

  it.each(['pre-merge-commit', 'pre-commit', 'commit-msg'])('stops if %s says no', async (name) => {
    const { user, call, state, hook } = shop();
    hook(name, 'echo not today; exit 1');
    sh(user.path, 'mv .git/hooks hooks.local; git config core.hooksPath hooks.local');
    const before = state();
    await expect(call('merge.apply')).rejects.toThrow(/hook refused[^]*not today/);
    expect(state()).toEqual(before);
  });

  it('is stopped in a hook that hangs: before the branch moves with no trace, later with a warning', async () => {
    const { user, call, state, hook } = shop();
    const started = join(scratch(), 'started');
    const stoppedIn = async (name) => {
      hook(name, `sh -c 'echo $$ >${started}; exec sleep 600'; exit`);
      const merging = call('merge.apply', { job: name }).catch((error) => error.message);
      await expect.poll(() => readFileSync(started, 'utf8'), { timeout: 30_000 }).toMatch(/\n/);
      const pid = Number(readFileSync(started, 'utf8'));
      await call('merge.stop', { job: name });
      await expect
        .poll(() => sh('/', `ps -o stat= -p ${pid} || true`), { timeout: 30_000 })
        .toMatch(/^\s*(Z|$)/);
      sh(user.path, `rm ${started} .git/hooks/${name}`);
      return merging;
    };
    const before = state();
    expect(await stoppedIn('pre-commit')).toBe('It was stopped.');
    expect(state()).toEqual(before);
    expect(user.git('worktree', 'list')).not.toContain('\n');
    expect(await stoppedIn('post-merge')).toMatchObject({
      commit: user.git('rev-parse', 'main'),
      warnings: ['Your post-merge hook did not finish. It was stopped.'],
    });
  });

  it('signs, and changes nothing if it cannot', async () => {
    const { user, call, state, hook } = shop();
    sh(user.path, 'git config commit.gpgSign true; git config gpg.program "$PWD/.git/hooks/gpg"');
    const before = state();
    await expect(call('merge.apply')).rejects.toThrow('sign');
    expect(state()).toEqual(before);
    hook(
      'gpg',
      String.raw`cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo made-up-signature`,
    );
    await call('merge.apply');
    expect(user.git('cat-file', 'commit', 'main')).toContain('gpgsig made-up-signature');
  });

  it('says how to set an identity', async () => {
    const { user, call } = shop();
    user.git('config', 'user.name', '');
    await expect(call('merge.apply')).rejects.toThrow('set user.name');
  });
});

describe('a conflict', () => {
  function conflicted() {
    const made = shop();
    made.user.commit({ 'app.js': 'three\n', 'old.js': 'still used\n' });
    return made;
  }

  it('changes nothing', async () => {
    const { call, state } = conflicted();
    const before = state();
    expect(await call('merge.apply')).toMatchObject({
      commit: null,
      conflicts: ['app.js', 'old.js'],
    });
    expect(state()).toEqual(before);
  });

  it('is resolved by hand elsewhere, while the branch moves on', async () => {
    const { user, call, read } = conflicted();
    const { path } = await call('merge.resolve');
    expect((await call('merge.resolve')).path).toBe(path);
    expect((await call('worktree.list'))[1].owner).toEqual({
      kind: 'merge',
      branch: 'work',
      into: 'main',
    });
    await expect(call('merge.finish')).rejects.toThrow('app.js, old.js');
    repoAt(path).write({ 'app.js': 'two and three\n' });
    await expect(call('merge.finish')).rejects.toThrow(': old.js');
    repoAt(path).git('add', 'old.js');

    const later = user.commit({ 'later.js': 'later\n' });
    await call('merge.finish');
    expect(['app.js', 'later.js', 'lib/cart.js'].map(read)).toEqual([
      'two and three\n',
      'later\n',
      'cart\n',
    ]);
    expect(user.git('log', '-1', '--format=%P')).toBe(`${later} ${user.git('rev-parse', 'work')}`);
    expect(await call('trash.list')).toMatchObject([{ path, verdict: 'safe' }]);
  });

  it('shows the conflicts to resolve whatever strategy pull.twohead names', async () => {
    const { user, call } = conflicted();
    user.git('config', 'pull.twohead', 'ours');
    const { path } = await call('merge.resolve');
    expect(readFileSync(join(path, 'app.js'), 'utf8')).toContain('<<<<<<<');
  });

  async function resolved() {
    const made = conflicted();
    const tree = repoAt((await made.call('merge.resolve')).path);
    tree.write({ 'app.js': 'two and three\n' });
    tree.git('add', 'old.js');
    return { ...made, tree, look: () => made.call('merge.preview', { byHand: true }) };
  }

  it('shows and checks the resolution, and finishes only what was shown', async () => {
    const { user, call, tree, look } = await resolved();
    await trust(user, call, { check: 'cat app.js' });
    const preview = await look();
    expect(preview).toMatchObject({ conflicts: [], byHand: { stage: 'resolved' } });
    expect(preview.files[0].patch).toContain('-three\n+two and three');
    expect((await call('merge.check', { byHand: true })).output).toContain('two and three');

    tree.write({ 'mine.js': '<<<<<<< pasted\n' });
    expect(await look()).toMatchObject({ conflicts: ['mine.js'], byHand: { stage: 'open' } });
    tree.write({ 'mine.js': 'not reviewed\n' });
    await expect(call('merge.finish', { tree: preview.tree })).rejects.toThrow('since the preview');
  });

  it('keeps the resolution when the branch moves on and conflicts again', async () => {
    const { user, call, tree, look, read } = await resolved();
    const later = user.commit({ 'app.js': 'four\n' });
    expect(await call('merge.finish')).toMatchObject({ commit: null, conflicts: ['app.js'] });
    expect((await look()).byHand.stage).toBe('overtaken');
    expect(await call('merge.resolve')).toMatchObject({ path: tree.path, conflicts: ['app.js'] });
    expect(sh(tree.path, 'cat app.js')).toMatch(/two and three\n=======\nfour/);
    await expect(call('merge.finish')).rejects.toThrow('Still in conflict');

    tree.write({ 'app.js': 'two to four\n' });
    await call('merge.finish');
    expect(['app.js', 'old.js'].map(read)).toEqual(['two to four\n', 'still used\n']);
    expect(user.git('log', '-1', '--format=%P')).toBe(`${later} ${user.git('rev-parse', 'work')}`);
  });

  it('does not bring back a commit that the user has dropped since', async () => {
    const { user, call } = conflicted();
    user.commit({ 'password.txt': 'oops\n' });
    const tree = repoAt((await call('merge.resolve')).path);
    tree.commit({ 'app.js': 'three\n' });
    user.git('reset', '--hard', 'HEAD~');
    await expect(call('merge.finish')).rejects.toThrow('main was reset or rewritten');
    expect(user.filesAt('main')).not.toContain('password.txt');
  });
});

it('runs setup and the check on the merged tree, away from the checkout', async () => {
  const { user, call, state } = shop();
  const settings = {
    setup: 'echo ready >made',
    check: 'cat made more.js lib/cart.js; test -f old.js',
  };
  user.write({ '.kumiki.json': JSON.stringify(settings) });
  expect(await call('merge.check')).toBeNull();
  await call('repo.trust', { digest: (await call('repo.inspect')).trust.digest });
  const before = state();
  const result = await call('merge.check');
  expect(result).toMatchObject({
    passed: false,
    output: expect.stringContaining('ready\nmore\ncart\n'),
  });
  expect(state()).toEqual(before);
  expect(user.git('worktree', 'list')).not.toContain('\n');
});

it('tears down what the setup of a check started, also when the check is stopped', async () => {
  const { user, api, call } = shop();
  await call('settings.write', { settings: { mode: 'bypassPermissions' } });
  const server = join(scratch(), 'server');
  await trust(user, call, {
    setup: `touch ${server}`,
    check: 'sleep 600',
    teardown: `rm ${server}`,
  });
  api.on(({ text }) => text === '$ sleep 600\n' && call('merge.stop', { job: 'check' }));
  await expect(call('merge.check', { job: 'check' })).rejects.toThrow('It was stopped.');
  expect(existsSync(server)).toBe(false);
});

it('pushes the branch and opens a pull request, once gh works, and from a fork if the user pushes to one', async () => {
  const { user, call } = shop();
  const github = await stubGitHub(scratch(), user);
  const { pulls } = github.state;
  github.signOut();
  await expect(call('merge.publish')).rejects.toThrow('gh auth login');
  expect(user.git('ls-remote', 'origin')).toBe('');

  github.signIn();
  expect(await call('merge.publish', { title: '$(cart)' })).toEqual({ url: `${SITE}/pull/7` });
  expect(user.git('ls-remote', 'origin')).toBe(`${user.git('rev-parse', 'work')}\trefs/heads/work`);
  expect(await call('merge.publish')).toEqual({ url: `${SITE}/pull/7` });
  expect(pulls).toMatchObject([
    { headRefName: 'work', baseRefName: 'main', title: '$(cart)', body: '- Add a cart' },
  ]);

  pulls[0].state = 'closed';
  sh(
    user.path,
    'git init -q --bare ../me/shop.git; git remote add fork ../me/shop.git; git config remote.pushDefault fork',
  );
  user.git('push', 'origin', ':work');
  await call('merge.publish');
  expect(user.git('ls-remote', 'origin')).toBe('');
  expect(user.git('ls-remote', 'fork')).toContain('refs/heads/work');
  expect(pulls[1].headRefName).toBe('me:work');
});
