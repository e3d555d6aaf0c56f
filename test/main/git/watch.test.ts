import { join } from 'node:path';
import { expect, it } from 'vitest';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { openApi } from './support';

it('announces a first worktree, a commit in it, and its way through the trash', async () => {
  const user = makeRepo(join(scratch(), 'shop'));
  const [repo, path] = [user.path, join(scratch(), 'alice')];
  const { call, on } = openApi();
  const announces = async (change, trash = false) => {
    // A new watch, so that nothing is still on its way from the step before.
    await call('worktree.watch', { repo });
    const heard = new Promise((done) => on((event) => event.trash === trash && done(event)));
    await change();
    expect(await heard).toEqual({ type: 'repo', repo, trash });
  };
  await announces(() => user.git('worktree', 'add', '--detach', path));
  await announces(() => repoAt(path).commit({ 'cart.js': 'cart' }));
  await announces(() => call('worktree.remove', { path, confirm: true }), true);
  const [{ id }] = await call('trash.list', { repo });
  await announces(() => call('trash.empty', { repo, ids: [id] }), true);
});
