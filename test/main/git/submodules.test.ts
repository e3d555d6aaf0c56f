import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { openAndRecover } from '../../../src/main/git/open';
import { updateSubmodules } from '../../../src/main/git/worktree/submodules';
import { addWorktree } from '../../../src/main/git/worktree/worktrees';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';

// Folders stand in for servers, and git clones a submodule from one only with this setting.
const ALLOW_FOLDERS = ['-c', 'protocol.file.allow=always'];
beforeEach(() => vi.stubEnv('GIT_ALLOW_PROTOCOL', 'file'));
afterEach(() => vi.unstubAllEnvs());

const repoWith = (files?) => makeRepo(join(scratch(), 'repo'), files);

function addModule(repo, library, path) {
  repo.git(...ALLOW_FOLDERS, 'submodule', 'add', library.path, path);
  repo.commit({});
}

async function worktreeOf(user) {
  const path = join(scratch(), 'alice');
  await addWorktree(await openAndRecover(user.path), path, user.git('rev-parse', 'HEAD'));
  return { ...repoAt(path), update: () => updateSubmodules(user.path, path) };
}

/** A clone of a project with the submodule `lib`, which the user has never initialised. */
function uninitialised(library) {
  const origin = repoWith();
  addModule(origin, library, 'lib');
  const path = join(scratch(), 'clone');
  origin.git('clone', '-q', origin.path, path);
  return repoAt(path);
}

describe('a worktree’s submodules', () => {
  it('are fetched, at any depth, from where the user’s commit says', async () => {
    const library = repoWith();
    addModule(library, repoWith({ 'deep.js': 'code' }), 'inner');
    const alice = await worktreeOf(uninitialised(library));
    expect(await alice.update()).toEqual([]);
    expect(readFileSync(join(alice.path, 'lib/inner/deep.js'), 'utf8')).toBe('code');
    expect(await alice.update()).toEqual([]);
  });

  it('are not fetched from an address that only the worktree names', async () => {
    const library = repoWith();
    const user = uninitialised(library);
    const elsewhere = join(scratch(), 'elsewhere');
    library.git('clone', '-q', library.path, elsewhere);
    const alice = await worktreeOf(user);
    alice.git('config', '--file', '.gitmodules', '--add', 'submodule.lib.url', elsewhere);

    expect(await alice.update()).toEqual([expect.stringContaining('does not name its address')]);
    expect(existsSync(join(alice.path, 'lib/.git'))).toBe(false);
    expect(user.git('config', '--local', '--list')).not.toContain(elsewhere);

    alice.git('submodule', 'init');
    expect(await alice.update()).toEqual([]);
    expect(existsSync(join(alice.path, 'lib/README.md'))).toBe(true);
  });

  it('are left alone once another repository stands in their place', async () => {
    const library = repoWith({ '.gitattributes': '* filter=mark\n' });
    const earlier = library.git('rev-parse', 'HEAD');
    library.commit({ more: 'code' });
    const user = repoWith();
    addModule(user, library, 'lib');
    const alice = await worktreeOf(user);
    await alice.update();

    const marker = join(scratch(), 'ran');
    rmSync(join(alice.path, 'lib'), { recursive: true });
    alice.git('clone', '-q', library.path, 'lib');
    alice.git('-C', 'lib', 'checkout', '-q', earlier);
    alice.git('-C', 'lib', 'config', 'filter.mark.smudge', `touch ${marker}; cat`);

    const problems = await alice.update();
    expect(existsSync(marker)).toBe(false);
    expect(problems).toEqual([expect.stringContaining('Another repository')]);
  });
});
