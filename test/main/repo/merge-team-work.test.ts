import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { makeRepo } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { collectGarbage, contentsOf, openApi, sh } from '../git/support';
import { stubGitHub } from '../../support/stub-github';

afterEach(() => vi.unstubAllEnvs());

const BRANCH = 'kumiki/shop/main';

/** `before` runs in the checkout before the team is made, and `work` on its branch. */
async function withTeam({ files = {}, before = '', work, includeChanges = false }) {
  const root = scratch();
  const user = makeRepo(join(root, 'shop'), { 'README.md': '', ...files });
  sh(user.path, before);
  const api = openApi();
  const { warnings } = await api.call('team.create', {
    name: 'shop',
    repo: user.path,
    includeChanges,
  });
  sh(
    user.path,
    `git worktree add -q ../team ${BRANCH}; (cd ../team; ${work}; git add -A; git commit -qnm Work)
     git worktree remove ../team`,
  );
  const call = (name, more = {}) => api.call(name, { repo: user.path, branch: BRANCH, ...more });
  const read = (name) => readFileSync(join(user.path, name), 'utf8');
  return { root, user, call, read, warnings };
}

describe('with husky’s stubs', () => {
  const HUSKY = `mkdir -p .husky/_; echo '*' >.husky/_/.gitignore; git config core.hooksPath .husky/_
    for hook in pre-commit pre-merge-commit post-merge; do
      echo 's="$(dirname "$(dirname "$0")")/$(basename "$0")"; [ ! -f "$s" ] || sh -e "$s"' >.husky/_/$hook
      chmod +x .husky/_/$hook
    done`;
  const withHook = (script, work, files = {}) =>
    withTeam({ files: { '.husky/pre-commit': script, ...files }, before: HUSKY, work });
  const withRemote = ({ root, user }) => stubGitHub(root, user);

  it('pre-commit can refuse a merge, a squash and a pull request', async () => {
    const made = await withHook('! git diff --cached | grep debugger', 'echo debugger >a.js');
    const { user, call } = made;
    await withRemote(made);
    const refusal = /pre-commit hook refused[^]*\+debugger/;
    await expect(call('merge.apply')).rejects.toThrow(refusal);
    await expect(call('merge.apply', { squash: true })).rejects.toThrow(refusal);
    await expect(call('merge.publish')).rejects.toThrow(refusal);
    expect([user.filesAt('main').includes('a.js'), user.git('ls-remote', 'origin')]).toEqual([
      false,
      '',
    ]);
  });

  it.each([
    [2, 'merged'],
    [1, expect.stringContaining('pre-commit hook refused')],
  ])(
    'pre-commit tests the merged workspace, with no secrets (expects %i)',
    async (wanted, outcome) => {
      vi.stubEnv('GITHUB_TOKEN', 'made-up-token');
      const { user, call } = await withHook(
        'test -z "$GITHUB_TOKEN"\nnode test.js',
        `echo 'exports.a = 2' >lib/index.js
       echo "require('assert').equal(require('lib').a, ${wanted})" >test.js
       git branch other $(git add -A; git commit-tree -p HEAD -m Other $(git write-tree))`,
        {
          '.gitignore': 'node_modules\n',
          'package.json': JSON.stringify({ workspaces: ['lib'] }),
          'lib/package.json': JSON.stringify({ name: 'lib', version: '1.0.0' }),
          'lib/index.js': 'exports.a = 1',
        },
      );
      sh(user.path, 'mkdir node_modules; ln -s ../lib node_modules/lib');
      const merging = call('merge.apply', { branch: 'other' }).then(() => 'merged');
      expect(await merging.catch((error) => error.message)).toEqual(outcome);
    },
  );

  it('takes the fixes of a hook that rewrites a file and fails, and says so', async () => {
    const made = await withHook('grep -q tidy a.js || { echo tidy >a.js; exit 1; }', 'echo >a.js');
    const { user, call, read } = made;
    const { warnings } = await call('merge.apply');
    expect([read('a.js'), warnings]).toEqual(['tidy\n', [expect.stringContaining('changed a.js')]]);

    await call('merge.undo');
    await withRemote(made);
    await call('merge.publish');
    expect(user.show(`origin/${BRANCH}`, 'a.js')).toBe('tidy');
    expect(user.git('rev-parse', BRANCH)).toBe(user.git('rev-parse', `origin/${BRANCH}`));
  });

  it('runs nothing that the team changed in the hooks until the user has seen it', async () => {
    const manifest = (scripts) => JSON.stringify({ scripts: { lint: 'true', ...scripts } });
    const { user, call } = await withHook(
      'sh scripts/lint.sh\n# npm run lint',
      `echo 'touch ran' >.husky/post-merge; echo true >scripts/lint.sh; echo >scripts/other.sh
       echo '${manifest({ prelint: 'true' })}' >package.json`,
      { 'scripts/lint.sh': '', 'package.json': manifest({}) },
    );
    const { hookChanges } = await call('merge.preview');
    expect(hookChanges).toEqual(['.husky/post-merge', 'scripts/lint.sh', 'package.json']);
    await expect(call('merge.apply')).rejects.toMatchObject({ code: 'untrusted' });
    expect(existsSync(join(user.path, 'ran'))).toBe(false);
    await call('merge.apply', { hookChanges });
    expect(existsSync(join(user.path, 'ran'))).toBe(true);
  });
});

it.each([
  ['sh ./scripts/strip.sh', 'scripts/strip.sh'],
  ['"$(git rev-parse --show-toplevel)"/scripts/strip.sh %f', 'scripts/strip.sh'],
  ['python3 -m nbstripout', 'nbstripout.py'],
])('merges a change to what the filter %s runs only once the user has seen it', async (...row) => {
  const [command, script] = row;
  const { user, call } = await withTeam({
    work: `mkdir scripts; echo cat >${script}; echo >strip.txt; echo >.pre-commit-config.yaml`,
  });
  user.git('config', 'filter.strip.smudge', command);
  const { hookChanges } = await call('merge.preview');
  expect(hookChanges).toEqual([script]);
  await expect(call('merge.apply')).rejects.toMatchObject({ code: 'untrusted' });
  await call('merge.apply', { hookChanges });
  expect(user.filesAt('main')).toContain(script);
});

it('merges a change to the server of Git LFS only once the user has seen it', async () => {
  const { user, call } = await withTeam({ work: 'echo >.lfsconfig; echo >other.txt' });
  user.write({ '.git/hooks/pre-push': 'git lfs pre-push "$@"\n' });
  expect((await call('merge.preview')).hookChanges).toEqual(['.lfsconfig']);
});

describe('changes that the team started from', () => {
  const started = () =>
    withTeam({
      files: { edited: '1\n', staged: '1\n', deleted: '1\n', reworked: '1\n' },
      before: `for f in edited staged reworked new; do echo 2 >>$f; done
        git add staged; rm deleted; echo TOKEN=1 >.env`,
      includeChanges: true,
      work: 'echo 3 >>reworked; echo 3 >>new',
    });

  it.each([false, true])('are merged, and an undo gives them back (squash: %s)', async (squash) => {
    const { user, call, read, warnings } = await started();
    expect(warnings).toEqual([expect.stringMatching(/^Left out .*: \.env \(may hold secrets\)/)]);
    const state = () => [contentsOf(user.path, /^\/\.git$/), user.git('status', '--porcelain=v2')];
    const before = state();
    expect(await call('merge.preview')).toMatchObject({ inTheWay: [], untouched: 1 });

    await call('merge.apply', { squash });
    expect([read('edited'), read('reworked'), read('new')]).toEqual([
      '1\n2\n',
      '1\n2\n3\n',
      '2\n3\n',
    ]);
    expect(user.git('status', '--porcelain')).toBe('?? .env');

    user.git('branch', '-D', BRANCH);
    collectGarbage(user);
    await call('merge.undo');
    expect(state()).toEqual(before);
    expect(user.git('for-each-ref', 'refs/kumiki')).toBe('');
  });

  it('are in the way once the user has changed them again', async () => {
    const { user, call } = await started();
    sh(user.path, 'echo mine >>new; echo 0 >edited; git add edited; printf "1\\n2\\n" >edited');
    await expect(call('merge.apply')).rejects.toThrow('your own work in edited, new:');
  });

  it('are as they were if the merge fails half way', async () => {
    const { user, call } = await started();
    const state = () => [contentsOf(user.path, /^\/\.git$/), user.git('status', '--porcelain=v2')];
    const before = state();
    writeFileSync(join(user.path, '.git/refs/heads/main.lock'), '');
    await expect(call('merge.apply')).rejects.toThrow('main.lock');
    expect(state()).toEqual(before);
  });
});

it('does not merge a task’s branch that was saved in the middle of a conflict', async () => {
  const { user, call } = await withTeam({ work: `printf '<<<<<<< a\\n>>>>>>> b\\n' >a.js` });
  const branch = 'kumiki/shop/task-1';
  user.git('branch', branch, BRANCH);
  expect((await call('merge.preview', { branch })).obstacle).toContain('conflicts in a.js');
  await expect(call('merge.apply', { branch })).rejects.toThrow('unresolved conflicts in a.js');
});

it('warns of a base that is behind its fetched upstream', async () => {
  const root = scratch();
  const origin = makeRepo(join(root, 'origin'));
  origin.git('clone', '-q', '.', '../clone');
  origin.commit({ news: '' });
  const repo = join(root, 'clone');
  const api = openApi();
  const warningsFor = async (name, base?) =>
    (await api.call('team.create', { name, repo, base })).warnings.join();
  expect(await warningsFor('a')).not.toContain('behind');
  sh(repo, 'git fetch -q');
  expect(await warningsFor('b')).toContain('main is 1 commit behind origin/main');
  expect(await warningsFor('c', 'origin/main')).not.toContain('behind');
  expect((await api.call('repo.inspect', { repo })).behind).toEqual([
    { branch: 'main', upstream: 'origin/main', commits: 1 },
  ]);
});
