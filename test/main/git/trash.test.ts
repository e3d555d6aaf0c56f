import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { programsInLsof } from '../../../src/main/git/inspect/programs';
import { openAndRecover } from '../../../src/main/git/open';
import { addWorktree } from '../../../src/main/git/worktree/worktrees';
import { repoAt } from '../../support/repo';
import { collectGarbage, contentsOf, hazard, openApi, sh, stateOf } from './support';

afterEach(() => vi.useRealTimers());

async function removed(name) {
  const made = hazard(name);
  const { call } = openApi();
  const { id } = await call('worktree.remove', { ...made.target, confirm: true });
  const { repo } = made.target;
  return { ...made, call, id, repo, restore: () => call('trash.restore', { repo, id }) };
}

describe('inspecting', () => {
  it('finds another program at work in a worktree', async () => {
    const { target } = hazard('fresh');
    const program = spawn('sleep', ['300'], { cwd: join(target.path, 'src') });
    onTestFinished(() => void program.kill());
    await once(program, 'spawn');
    const { call } = openApi();
    expect(await call('worktree.remove', target)).toMatchObject({
      status: 'confirm',
      inspection: { verdict: 'at-risk', findings: [{ kind: 'program', items: ['sleep'] }] },
    });
    program.kill();
    await once(program, 'exit');
    expect(await call('worktree.remove', target)).toMatchObject({ status: 'removed' });
  });

  it('reads the programs that lsof lists', () => {
    expect(programsInLsof('p7\nR1\ncnode\nfcwd\nn/a b\np9\nR7\ncsh\nfcwd\nn/')).toEqual([
      { pid: 7, parent: 1, name: 'node', paths: ['/a b'] },
      { pid: 9, parent: 7, name: 'sh', paths: ['/'] },
    ]);
  });

  it('names the files and the commits at stake', async () => {
    const { target, work } = hazard('detached-commits');
    work.write({ 'run.sh': 'edit', '新しい.txt': 'new', '.env': 'TOKEN=1' });
    const { findings } = await openApi().call('worktree.inspect', { path: target.path });
    expect(findings.map(({ kind, items }) => [kind, items])).toEqual([
      ['changed', ['run.sh']],
      ['untracked', ['新しい.txt']],
      ['ignored', ['.env']],
      ['commits', [expect.stringMatching(/^\w{8} Work on src\/cart.js$/)]],
    ]);
  });

  it('refuses a worktree with a folder that git cannot open', async () => {
    const { target } = hazard('fresh');
    // Permissions do not stop root, but a path that is too long for the system stops anyone.
    const name = 'd'.repeat(200);
    sh(target.path, `for _ in {1..22}; do mkdir ${name}; cd ${name}; done; echo x >notes`);
    try {
      expect(await openApi().call('worktree.inspect', target)).toMatchObject({
        verdict: 'refuse',
        findings: [{ text: expect.stringContaining('cannot be read') }],
      });
    } finally {
      sh(target.path, `rm -rf ${name}`);
    }
  });

  it('sees a file that core.ignoreCase takes for another', async () => {
    const { target, work } = hazard('fresh');
    work.git('config', 'core.ignoreCase', 'true');
    work.write({ 'RUN.sh': 'Only here.\n' });
    expect(await openApi().call('worktree.inspect', target)).toMatchObject({ verdict: 'at-risk' });
  });

  it("runs no hook, no monitor and no filter of a submodule's", async () => {
    const { dir, target } = hazard('submodule-clean');
    sh(
      target.path,
      `mkdir ../hooks; printf '#!/bin/sh\\ntouch ${dir}/ran\\ncat' >../hooks/post-index-change
       chmod +x ../hooks/*; cd library; git config filter.x.clean ${dir}/hooks/post-index-change
       echo '* filter=x' >.gitattributes; touch -d tomorrow README.md; cd ..
       git update-index --assume-unchanged run.sh
       git config core.hooksPath ${dir}/hooks; git config core.fsmonitor ${dir}/hooks/post-index-change`,
    );
    expect((await openApi().call('worktree.inspect', target)).verdict).toBe('at-risk');
    expect(existsSync(join(dir, 'ran'))).toBe(false);
  });
});

describe('removing', () => {
  it('asks again when the state is not the one that was confirmed', async () => {
    const { target, work } = hazard('modified');
    const { call } = openApi();
    const first = await call('worktree.remove', target);
    expect(first.status).toBe('confirm');
    work.write({ 'src/app.js': 'the same file, edited again' });
    const second = await call('worktree.remove', { ...target, confirm: first.inspection.digest });
    expect(second.status).toBe('confirm');
    const third = await call('worktree.remove', { ...target, confirm: second.inspection.digest });
    expect(third.status).toBe('removed');
  });

  it.each(['kumiki/shop/main', 'master'])('never takes %s along', async (branch) => {
    const { target, user, work } = hazard('unmerged-commits');
    work.git('branch', '-m', branch);
    const tip = work.git('rev-parse', 'HEAD');
    expect((await openApi().call('worktree.remove', target)).status).toBe('removed');
    expect(user.git('rev-parse', branch)).toBe(tip);
  });

  it('leaves a branch that another worktree is on', async () => {
    const { target, user } = hazard('fresh');
    user.git('worktree', 'add', '--force', '../second', 'task');
    const { call } = openApi();
    const { id } = await call('worktree.remove', target);
    expect(user.git('branch', '--list', 'task')).not.toBe('');
    const { branch, notes } = await call('trash.restore', { repo: target.repo, id });
    expect([branch, notes.length]).toEqual([undefined, 1]);
  });

  it('refuses a worktree that the user keeps, until it is released', async () => {
    const { target } = hazard('fresh');
    const { call } = openApi();
    await call('worktree.keep', { ...target, keep: true });
    await expect(call('worktree.remove', target)).rejects.toThrow('you chose to keep it');
    await call('worktree.keep', { ...target, keep: false });
    expect((await call('worktree.remove', target)).status).toBe('removed');
  });

  it.runIf(existsSync('/dev/shm') && statSync('/dev/shm').dev !== statSync(tmpdir()).dev)(
    'works for a worktree on another volume',
    async () => {
      const volume = mkdtempSync('/dev/shm/kumiki-test-');
      onTestFinished(() => rmSync(volume, { recursive: true }));
      const { user } = hazard('fresh');
      const target = { repo: user.path, path: join(volume, 'far') };
      user.git('worktree', 'add', '-b', 'far', target.path);
      repoAt(target.path).write({ 'notes.txt': 'x'.repeat(100_000) });
      const before = stateOf(target);
      const { call } = openApi();
      const remove = () => call('worktree.remove', { ...target, confirm: true });

      const { id } = await remove();
      expect(existsSync(target.path)).toBe(false);
      expect((await call('trash.list', target))[0].size).toBeGreaterThan(100_000);
      await call('trash.restore', { repo: user.path, id });
      expect(stateOf(target)).toEqual(before);
      await call('trash.empty', { repo: user.path, ids: [(await remove()).id] });
      expect(readdirSync(volume)).toEqual([]);
    },
  );

  it('keeps what a lost worktree still held when it is made again', async () => {
    const { target } = hazard('staged-only');
    rmSync(target.path, { recursive: true });
    await addWorktree(await openAndRecover(target.repo), target.path, 'main');
    expect(await openApi().call('trash.list', target)).toMatchObject([{ verdict: 'at-risk' }]);
  });
});

describe('restoring', () => {
  it('lets a stopped rebase go on', async () => {
    const { user, work, restore } = await removed('mid-rebase');
    collectGarbage(user);
    await restore();
    sh(work.path, 'echo resolved >src/app.js; git add -A; GIT_EDITOR=true git rebase --continue');
    expect(user.show('task', 'src/app.js')).toBe('resolved');
  });

  it.each([
    ['folder', 'mkdir ../wt; echo mine >../wt/a', 'rm -r ../wt'],
    ['dangling link', 'ln -s nowhere ../wt', 'rm ../wt'],
    ['branch', 'git branch task', 'git branch -m task other'],
    ['branch below its name', 'git branch task/two', 'git branch -D task/two'],
  ])('overwrites no %s that has taken its place', async (_what, take, leave) => {
    const { target, repo, restore } = await removed('unmerged-commits');
    sh(repo, take);
    const before = stateOf(target);
    await expect(restore()).rejects.toMatchObject({ code: 'taken' });
    expect(stateOf(target)).toEqual(before);
    sh(repo, leave);
    expect((await restore()).branch).toBe('task');
  });

  it('works, submodule and all, after git has reused its name', async () => {
    const { user, work, dir, restore } = await removed('submodule-unpushed');
    user.git('worktree', 'add', '--detach', join(dir, 'elsewhere/wt'));
    await restore();
    expect(work.git('status', '--short', '--branch')).toBe('## task');
    expect(work.git('-C', 'library', 'log', '-1', '--format=%s', 'fix')).toBe('Fix the library');
    expect(repoAt(join(dir, 'elsewhere/wt')).git('branch', '--show-current')).toBe('');
  });

  it('takes no path for an id', async () => {
    const { call, repo, id } = await removed('fresh');
    const restoring = call('trash.restore', { repo, id: `../trash/${id}` });
    await expect(restoring).rejects.toMatchObject({ code: 'not_found' });
  });
});

describe('the trash', () => {
  it('is emptied without following a link, and lets go of the objects and the settings', async () => {
    const { call, id, repo, user } = await removed('symlinked-node-modules');
    const packages = contentsOf(join(repo, 'node_modules'));
    user.git('config', 'branch.task.remote', 'origin');
    await call('trash.empty', { repo, ids: [id] });
    expect(user.git('config', '--local', '--list')).not.toContain('branch.task');
    expect(await call('trash.list', { repo })).toEqual([]);
    expect(readdirSync(join(repo, '.git/kumiki/trash'))).toEqual([]);
    expect(user.git('for-each-ref', 'refs/kumiki')).toBe('');
    expect(contentsOf(join(repo, 'node_modules'))).toEqual(packages);
  });

  it('stops calling an entry safe while the merge that held its commits is undone', async () => {
    const { call, repo, user } = await removed('merged');
    const merged = user.git('rev-parse', 'HEAD');
    user.git('reset', '--hard', 'HEAD~');
    const [entry] = await call('trash.list', { repo });
    expect(entry).toMatchObject({ verdict: 'at-risk', findings: [{ kind: 'commits' }] });
    expect(entry.expiresAt).toBeUndefined();
    user.git('reset', '--hard', merged);
    expect(await call('trash.list', { repo })).toMatchObject([{ verdict: 'safe' }]);
  });

  it('lets only what was safe, and still is, expire', async () => {
    const [safe, risky, undone] = [
      await removed('merged'),
      await removed('untracked'),
      await removed('merged'),
    ];
    undone.user.git('reset', '--hard', 'HEAD~');
    const left = ({ call, repo }) => call('trash.list', { repo });
    expect(await left(safe)).toHaveLength(1);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 31 * 86_400_000 });
    expect(await left(safe)).toEqual([]);
    expect(await left(risky)).toMatchObject([{ findings: [{ items: ['docs/plan.md'] }] }]);
    expect(await left(undone)).toMatchObject([{ verdict: 'at-risk' }]);
  });

  const ignore = 'mkdir -p ../repo/.git/info; echo -e "build\\n.venv" >>../repo/.git/info/exclude';
  const npm = `mkdir -p node_modules/@me/pad/lib; cd node_modules; echo {} >@me/pad/package.json
    echo x >@me/pad/lib/a.js; echo {} >.package-lock.json; find . -exec touch -d '1 hour ago' {} +; cd ..`;
  const site = '.venv/lib/python3/site-packages';
  const pip = `mkdir -p ${site}/pad-1.dist-info; touch .venv/pyvenv.cfg; printf abc >${site}/pad.py
    echo pad.py,sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0,3 >${site}/pad-1.dist-info/RECORD`;
  const filtered = (setting, text) => `echo 'a.txt ${setting}' >.gitattributes
    git config filter.strip.clean 'grep -v ^out'; printf '${text}' >a.txt
    git add -A; git commit -qm A; git branch held`;

  async function afterAMonth(script, meanwhile = '') {
    const { target } = hazard('fresh');
    sh(target.path, `${ignore}\n${script}`);
    const { call } = openApi();
    expect(await call('worktree.remove', target)).toMatchObject({ status: 'removed' });
    const [entry] = await call('trash.list', { repo: target.repo });
    sh(target.repo, meanwhile);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 31 * 86_400_000 });
    return { entry, left: await call('trash.list', { repo: target.repo }) };
  }

  it.each([
    ['build/notes.md', 'mkdir build; echo typed >build/notes.md'],
    ['a.txt', filtered('filter=strip', 'cell\\nout 42\\n')],
    ['node_modules/@me/pad/lib/a.js', `${npm}; echo fix >>node_modules/@me/pad/lib/a.js`],
    ['node_modules/notes', `${npm}; touch -d '2 hours ago' node_modules/notes`],
    [`${site}/pad.py`, `${pip}; echo fix >>${site}/pad.py`],
  ])('keeps for good an entry whose %s may be hand-made', async (file, script) => {
    const { entry, left } = await afterAMonth(script);
    expect(entry.expiresAt).toBeUndefined();
    expect(left).toMatchObject([{ findings: [{ kind: 'unproven', items: [file] }] }]);
  });

  const copied = 'mkdir build; echo x >build/a; cp -r build ../repo';

  it('lets packages as they were installed, CRLFs and copies expire', async () => {
    const script = [filtered('text eol=crlf', 'a\\r\\n'), npm, pip, copied].join('\n');
    expect((await afterAMonth(script)).left).toEqual([]);
  });

  it('keeps an entry once the checkout has lost its copy of a file', async () => {
    const { entry, left } = await afterAMonth(copied, 'rm -r build');
    expect(entry.expiresAt).toBeDefined();
    expect(left).toMatchObject([{ findings: [{ items: ['build/a'] }] }]);
  });
});

describe('the teardown', () => {
  async function withTeardown(teardown, { trust = true } = {}) {
    const { target, user } = hazard('fresh');
    user.write({ '.kumiki.json': JSON.stringify({ teardown }) });
    const { call, on } = openApi();
    const { repo } = target;
    const { digest } = (await call('repo.inspect', { repo })).trust;
    if (trust) await call('repo.trust', { repo, digest });
    let printed = '';
    on((event) => event.type === 'output' && event.job === 'job' && (printed += event.text));
    const removal = await call('worktree.remove', { ...target, job: 'job' });
    return { removal, printed, target, call };
  }

  it('runs first, and shows its output', async () => {
    const { removal, printed } = await withTeardown('cat config.ini');
    expect(removal).toMatchObject({ status: 'removed', teardown: { status: 'passed' } });
    expect(printed).toContain('port = 3000');
  });

  it('has what it leaves inspected too', async () => {
    const { removal, target } = await withTeardown('echo rows >dump.sql');
    expect(removal.inspection.findings).toMatchObject([{ items: ['dump.sql'] }]);
    expect(readFileSync(join(target.path, 'dump.sql'), 'utf8')).toBe('rows\n');
  });

  it('stops the removal if it fails, unless it is skipped', async () => {
    const { removal, target, call } = await withTeardown('exit 3');
    expect(removal).toMatchObject({ status: 'confirm', teardown: { status: 'failed' } });
    expect((await call('worktree.remove', { ...target, skipTeardown: true })).status).toBe(
      'removed',
    );
  });

  it('does not run until it is trusted', async () => {
    const { removal, printed } = await withTeardown('echo ran', { trust: false });
    expect([removal.status, removal.teardown.status, printed]).toEqual([
      'removed',
      'untrusted',
      '',
    ]);
  });
});
