import { join } from 'node:path';
import { withProgress } from '../../../src/shared/task';
import { Home } from '../../../src/main/store/home';
import { makeRepo } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { openApi } from '../git/support';

export const BRANCH = 'kumiki/shop/main';

/** A team whose tasks the test lands itself, with plain git and no run. */
export async function landedTeam(files = { 'cart.js': 'one\ntwo\nthree\n' }) {
  const root = scratch();
  const user = makeRepo(join(root, 'shop'), files);
  const api = openApi();
  await api.call('team.create', { name: 'shop', repo: user.path });
  const store = new Home(api.home).team('shop');
  const onTeamBranch = (act) => {
    user.git('switch', '-q', BRANCH);
    act();
    user.git('switch', '-q', 'main');
    return user.git('rev-parse', BRANCH);
  };
  /** `work` is the files of one commit, or what makes the commits. */
  async function land(subject, work, owner = 'alice') {
    const from = user.git('rev-parse', BRANCH);
    const to = onTeamBranch(typeof work === 'function' ? work : () => user.commit(work, subject));
    const { id } = await store.tasks.create({ subject, owner });
    user.git('branch', `kumiki/shop/task-${id}`, to);
    await store.tasks.update(id, (task) =>
      withProgress(
        { ...task, status: 'completed' },
        { landing: { from, to }, completedAt: Date.now() },
      ),
    );
    return to;
  }
  return {
    root,
    user,
    store,
    land,
    onTeamBranch,
    repo: { root: user.path, commonDir: join(user.path, '.git') },
    team: (name, more = {}) => api.call(name, { team: 'shop', ...more }),
    merge: (name, more = {}) => api.call(name, { repo: user.path, branch: BRANCH, ...more }),
  };
}
