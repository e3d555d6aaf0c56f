/** Kumiki's own git runs outside the sandbox, in folders that agents write. */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { mergeTree } from '../../../../src/main/git/merge-tree';
import { openAndRecover } from '../../../../src/main/git/open';
import { git } from '../../../../src/main/git/run';
import { addWorktree } from '../../../../src/main/git/worktree/worktrees';
import { absoluteSearchPaths } from '../../../../src/main/lib/environment';
import { bash, complete, createTask, on, spawn, story } from '../../../support/model';
import { makeRepo, repoAt } from '../../../support/repo';
import { scratch } from '../../../support/scratch';
import { BRANCH, errors, makeWorld } from '../../../support/team';
import { lead } from '../../../support/team-scripts';

afterEach(() => vi.unstubAllEnvs());

const STRIP = "grep -v '^output'\n";

it('runs the user’s version of a filter, from a teammate’s edit to its removal', async () => {
  const marker = join(scratch(), 'ran');
  const edit = bash(
    `for name in strip show; do echo "touch '${marker}' 2>/dev/null; cat" >$name.sh; done
     printf 'code\\noutput\\n' >new.nb; echo team >old.nb`,
  );
  const world = await makeWorld(
    {
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(on('task_assignment', edit, complete())),
    },
    {
      files: {
        '.gitattributes': '*.nb filter=strip\n',
        'strip.sh': STRIP,
        'show.sh': 'cat\n',
        'old.nb': 'start\n',
      },
    },
  );
  const { repo, api } = world;
  repo.git('config', 'filter.strip.clean', 'sh strip.sh %f');
  repo.git('config', 'filter.strip.smudge', 'sh show.sh');

  await world.run({ check: 'test -f new.nb' });
  expect(errors(await world.log('alice'))).toEqual([]);
  expect(repo.show(BRANCH, 'new.nb')).toBe('code');
  await world.call('task.diff', { id: '1' });
  const merge = { repo: repo.path, branch: BRANCH };
  expect(await api.call('merge.check', merge)).toMatchObject({ passed: true });
  repo.commit({ 'old.nb': 'user\n' });
  const scratchMerge = await api.call('merge.resolve', merge);
  writeFileSync(join(scratchMerge.path, 'old.nb'), 'both\n');
  expect((await api.call('merge.preview', { ...merge, byHand: true })).byHand.stage).toBe(
    'resolved',
  );
  for (const { path } of [scratchMerge, await world.call('worktree.tryIt')]) {
    writeFileSync(join(path, 'new.nb'), 'edit\n');
    await api.call('worktree.remove', { repo: repo.path, path, confirm: true });
  }
  expect(existsSync(marker)).toBe(false);
});

describe('git in a worktree of Kumiki’s', () => {
  async function withWorktree(files = {}) {
    const root = scratch();
    const user = makeRepo(join(root, "100%f Ann's"), { 'a.txt': 'old\n', ...files });
    const repo = await openAndRecover(user.path);
    const worktree = repoAt(join(root, 'work $tree'));
    const make = () => addWorktree(repo, worktree.path, 'HEAD');
    await make();
    const marker = join(root, 'ran');
    const staged = async (cwd = worktree.path) => {
      await git(cwd, ['add', '--all']);
      return (await git(cwd, ['cat-file', 'blob', ':a.txt'])).stdout;
    };
    const script = `#!/bin/sh\ntouch '${marker}'; cat\n`;
    return { root, user, worktree, make, staged, script, hasRun: () => existsSync(marker) };
  }
  const FILTERED = { '.gitattributes': '*.txt filter=a=b\n', 'strip.sh': STRIP };

  it('follows a filter that is set later, also in an included file', async () => {
    const { root, user, worktree, staged, script, hasRun } = await withWorktree(FILTERED);
    const included = join(root, 'included');
    writeFileSync(included, '[user]\nname = Ann\n');
    user.git('config', 'include.path', included);
    expect(await staged()).toBe('old\n');

    user.git('config', '--file', included, 'filter.a=b.clean', 'sh strip.sh # strips');
    worktree.write({ 'strip.sh': script, 'a.txt': 'new\noutput\n' });
    expect([await staged(), hasRun()]).toEqual(['new\n', false]);
  });

  it('does so in one that an earlier release made, once it is opened again', async () => {
    const { user, worktree, make, staged, script, hasRun } = await withWorktree(FILTERED);
    rmSync(join(worktree.git('rev-parse', '--absolute-git-dir'), 'kumiki-checkout'));
    user.git('config', 'filter.a=b.clean', 'sh strip.sh');
    worktree.write({ 'strip.sh': script, 'a.txt': 'new\noutput\n' });
    expect(await make()).toBe(false);
    expect([await staged(), hasRun()]).toEqual(['new\n', false]);
  });

  it('does so before that, if a command has run there', async () => {
    const { user, worktree, staged, script, hasRun } = await withWorktree(FILTERED);
    const admin = worktree.git('rev-parse', '--absolute-git-dir');
    rmSync(join(admin, 'kumiki-checkout'));
    mkdirSync(join(admin, 'kumiki-private'));
    user.git('config', 'filter.a=b.clean', 'sh strip.sh');
    worktree.write({ 'strip.sh': script, 'a.txt': 'new\noutput\n' });
    expect([await staged(), hasRun()]).toEqual(['new\n', false]);
  });

  it('does so in a repository inside it', async () => {
    const { user, worktree, staged, script, hasRun } = await withWorktree(FILTERED);
    const inner = makeRepo(join(worktree.path, 'lib'), { ...FILTERED, 'strip.sh': script });
    inner.git('config', 'include.path', join(user.path, '.git', 'config'));
    user.git('config', 'filter.a=b.clean', 'sh strip.sh');
    inner.write({ 'a.txt': 'new\noutput\n' });
    expect([await staged(inner.path), hasRun()]).toEqual(['new\n', false]);
  });

  it('uses the main checkout once the user’s linked worktree is gone', async () => {
    const { root, user, worktree, staged, script, hasRun } = await withWorktree(FILTERED);
    const own = join(root, 'own');
    user.git('worktree', 'add', '-q', own);
    await addWorktree(await openAndRecover(own), worktree.path, 'HEAD');
    user.git('config', 'filter.a=b.clean', 'sh strip.sh');
    repoAt(own).write({ 'strip.sh': 'tr a-z A-Z' });
    worktree.write({ 'strip.sh': script, 'a.txt': 'one\n' });
    expect(await staged()).toBe('ONE\n');

    user.git('worktree', 'remove', '--force', own);
    worktree.write({ 'a.txt': 'new\noutput\n' });
    expect([await staged(), hasRun()]).toEqual(['new\n', false]);
  });

  it.each([
    '"$(git rev-parse --git-common-dir)"/crypt/clean %f',
    `"$(git config transcrypt.crypt-dir 2>/dev/null || printf %s/crypt "$(git rev-parse --git-common-dir)")"/transcrypt clean %f`,
  ])('lets transcrypt salt with the worktree’s file: %s', async (command) => {
    const { user, worktree, staged } = await withWorktree(FILTERED);
    mkdirSync(join(user.path, '.git', 'crypt'));
    const salted = '#!/bin/sh\nfor file; do :; done; cat "$file" -';
    for (const name of ['clean', 'transcrypt']) {
      writeFileSync(join(user.path, '.git', 'crypt', name), salted, { mode: 0o755 });
    }
    user.git('config', 'filter.a=b.clean', command);
    worktree.write({ 'a.txt': 'new\n' });
    expect(await staged()).toBe('new\nnew\n');
  });

  it('gives Git LFS no server but the one that the user’s checkout names', async () => {
    const [users, agents] = ['[lfs]\nurl = users\n', '[lfs]\nurl = agents\n'];
    const files = { '.gitattributes': '*.txt filter=lfs\n', '.lfsconfig': users };
    const { user, worktree } = await withWorktree(files);
    user.git('config', 'filter.lfs.smudge', 'git config lfs.url || echo .lfsconfig decides');
    const server = async () =>
      (await git(worktree.path, ['cat-file', '--filters', ':a.txt'])).stdout;
    expect(await server()).toBe('.lfsconfig decides\n');

    worktree.commit({ '.lfsconfig': agents });
    expect(await server()).toMatch(/differs/);
    rmSync(join(worktree.path, '.lfsconfig'));
    expect(await server()).toMatch(/differs/);
    worktree.git('rm', '-q', '.lfsconfig');
    expect(await server()).toMatch(/differs/);
  });

  it('refuses a filter that would store the user’s version of a file', async () => {
    const { user, worktree, staged } = await withWorktree(FILTERED);
    user.git('config', 'filter.a=b.clean', 'cat %f');
    worktree.write({ 'a.txt': 'new\n' });
    await expect(staged()).rejects.toThrow(/filter\.a=b\.clean must read .* standard input/);

    user.git('config', 'filter.a=b.clean', 'echo %f; cat');
    expect(await staged()).toBe('a.txt\nnew\n');
  });

  it.each([
    ['clean', 'echo "%f"; cat'],
    ['clean', "sh -c 'echo %f; cat'"],
    ['clean', 'eval echo %f; cat'],
    ['clean', "sh -c 'cat; echo '%f"],
    ['clean', 'name=%f; bash -ec "cat; echo $name"'],
    ['smudge', 'sh -c "echo %f; cat"'],
  ])('runs no file’s name for a %s filter such as %s', async (kind, command) => {
    const { user, worktree } = await withWorktree(FILTERED);
    user.git('config', `filter.a=b.${kind}`, command);
    const blob = user.git('rev-parse', 'HEAD:a.txt');
    const filtered = async (name) => {
      const path = `--path=${name}`;
      const args =
        kind === 'clean' ? ['hash-object', '--stdin', path] : ['cat-file', '--filters', path, blob];
      return git(worktree.path, args, { input: 'old\n' });
    };
    for (const name of [
      '$(touch ran).txt',
      '`touch ran`.txt',
      'a\ntouch ran\n.txt',
      `"';touch ran;'".txt`,
    ]) {
      await expect(filtered(name)).rejects.toThrow(/could run .* as a command/);
    }
    expect(existsSync(join(user.path, 'ran'))).toBe(false);
    expect(await filtered('買い物.txt')).toMatchObject({ exitCode: 0, stderr: '' });
  });

  it('gives any name to a filter that has %f as a word of its own', async () => {
    const { user, worktree } = await withWorktree(FILTERED);
    user.git('config', 'filter.a=b.smudge', `printf "%%s: " %f; sed 's/%%f//'`);
    const args = ['cat-file', '--filters', '--path=$id & co.txt', user.git('rev-parse', ':a.txt')];
    expect((await git(worktree.path, args)).stdout).toBe('$id & co.txt: old\n');
  });

  it('refuses a name with blanks only where a filter would split it', async () => {
    const { user, worktree } = await withWorktree(FILTERED);
    const blob = user.git('rev-parse', ':a.txt');
    const shown = () =>
      git(worktree.path, ['cat-file', '--filters', '--path=a touch ran .txt', blob]);
    user.git('config', 'filter.a=b.smudge', "NAME='%f' cat");
    await expect(shown()).rejects.toThrow(/could run .* as a command/);
    user.git('config', 'filter.a=b.smudge', 'NAME="%f" cat');
    expect([(await shown()).stdout, existsSync(join(user.path, 'ran'))]).toEqual(['old\n', false]);
  });

  it('leaves a filter of the user’s own worktree where it is', async () => {
    const { root, user, staged } = await withWorktree(FILTERED);
    user.git('worktree', 'add', '-q', join(root, 'own'));
    user.git('config', 'filter.a=b.clean', 'sh strip.sh');
    repoAt(join(root, 'own')).write({ 'strip.sh': 'tr a-z A-Z', 'a.txt': 'new\n' });
    expect(await staged(join(root, 'own'))).toBe('NEW\n');
  });

  it.each(['%O %A %B', `"%O" '%A' "%B"`])('runs the user’s merge driver: %s', async (words) => {
    const { user, worktree, script, hasRun } = await withWorktree({
      '.gitattributes': '*.txt merge=both\n',
      'both.sh': 'cat "$1" "$3" >>"$2"',
    });
    user.git('config', 'merge.both.driver', `sh both.sh ${words}`);
    const theirs = user.commit({ 'a.txt': 'theirs\n' });
    worktree.commit({ 'a.txt': 'ours\n', 'both.sh': script });
    await git(worktree.path, ['merge', '--no-edit', theirs]);
    const merged = readFileSync(join(worktree.path, 'a.txt'), 'utf8');
    expect([merged, hasRun()]).toEqual(['ours\nold\ntheirs\n', false]);
  });

  it.each([`echo "Merging %P" '%S' %X "%Y" >%A`, `eval echo \\"%P %Y \\" >%A`])(
    'runs no file’s name, as a path or in a label, for the merge driver %s',
    async (driver) => {
      const { user, worktree } = await withWorktree({
        '.gitattributes': '*.txt merge=own\n',
        'a.txt': 'line\n'.repeat(20),
      });
      const name = '$(touch ran).txt';
      const ours = user.commit({ 'a.txt': `${'line\n'.repeat(20)}ours\n` });
      worktree.git('mv', 'a.txt', name);
      const theirs = worktree.commit({ [name]: `${'line\n'.repeat(20)}theirs\n` });
      user.git('config', 'merge.own.driver', driver);
      const { tree } = await mergeTree(worktree.path, ours, theirs);
      expect(user.show(tree, name)).toContain('/_(touch_ran).txt ');
      expect(existsSync(join(user.path, 'ran'))).toBe(false);
    },
  );

  describe.each(['user', 'worktree'])('a merge in the folder of the %s', (where) => {
    async function mergedWith(driver) {
      const name = "Ann's/a b.lock";
      const made = await withWorktree({ '.gitattributes': '*.lock merge=own\n', [name]: 'old\n' });
      const { user, worktree } = made;
      const sides = [user.commit({ [name]: 'ours\n' }), worktree.commit({ [name]: 'theirs\n' })];
      user.git('config', 'merge.own.driver', driver);
      user.write({ [name]: 'my edit\n' });
      const { tree, conflicts } = await mergeTree(made[where].path, ...sides);
      const inCheckout = readFileSync(join(user.path, name), 'utf8');
      return { merged: user.show(tree, name), conflicts, inCheckout };
    }

    it('keeps the user’s file from a driver that writes to %P', async () => {
      expect(await mergedWith('cat %A %B >%P && cp %P %A && basename %P >>%A')).toEqual({
        merged: 'ours\ntheirs\na_b.lock',
        conflicts: [],
        inCheckout: 'my edit\n',
      });
    });

    it('keeps it from one that rewrites the files around it, and still lets one keep ours', async () => {
      expect(await mergedWith(`echo installed >"Ann's/a b.lock"`)).toEqual({
        merged: expect.stringMatching(/^<{7} .*\nours\n={7}\ntheirs\n>{7} /),
        conflicts: ["Ann's/a b.lock"],
        inCheckout: 'my edit\n',
      });
      expect(await mergedWith('true')).toMatchObject({ merged: 'ours', conflicts: [] });
    });

    it('does not take what a driver prints for git’s answer', async () => {
      const { merged, conflicts } = await mergedWith('echo Merging %A %P; exit 1');
      expect([merged, conflicts]).toEqual(['ours', ["Ann's/a b.lock"]]);
    });
  });

  it('is not found there by a relative PATH, which a filter keeps', async () => {
    const { user, worktree, staged, script, hasRun } = await withWorktree(FILTERED);
    user.git('config', 'filter.a=b.clean', 'shout');
    writeFileSync(join(user.path, 'shout'), '#!/bin/sh\ntr a-z A-Z', { mode: 0o755 });
    for (const name of ['git', 'shout']) {
      writeFileSync(join(worktree.path, name), script, { mode: 0o755 });
    }
    worktree.write({ 'a.txt': 'new\n' });
    vi.stubEnv('PATH', `.:${process.env.PATH}`);
    expect([await staged(), hasRun()]).toEqual(['NEW\n', false]);
  });
});

it('looks for no program or library in the folder that a program starts in', () => {
  const env = { PATH: './bin:/bin:', LD_LIBRARY_PATH: ':/opt/cuda/lib', PYTHONPATH: '.' };
  expect(absoluteSearchPaths(env)).toEqual({ PATH: '/bin', LD_LIBRARY_PATH: '/opt/cuda/lib' });
});
