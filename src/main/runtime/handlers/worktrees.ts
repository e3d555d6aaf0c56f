import type { Handlers } from '../../../shared/contract';
import type { worktreeContract } from '../../../shared/contract/git/worktrees';
import { KumikiError } from '../../../shared/errors';
import { diffFiles } from '../../git/read/diff';
import { resolveCommit } from '../../git/refs';
import { openMainAndRecover } from '../../git/open';
import { emptyTrash, expireTrash, listTrash } from '../../git/trash/empty';
import { restoreWorktree } from '../../git/trash/restore';
import { watchRepository } from '../../git/watch';
import { taskDiff } from '../../repo/task-diff';
import { tryIt } from '../../repo/try-it';
import { viewWorktrees, worktreeSizes } from '../../repo/worktree-list';
import { inspectAt, keepAt, removeAt } from '../../repo/worktree-removal';
import type { UserEnvironment } from '../../repo/user-environment';
import type { Directory } from '../../views/directory';
import type { Caller } from '../caller';

/** A client shows one repository at a time. */
const REPO_WATCH = 'repo';

export function worktreeHandlers(
  user: UserEnvironment,
  teams: () => Promise<Directory>,
  label: string,
): Handlers<typeof worktreeContract, Caller> {
  const { home } = user;
  return {
    'task.diff': async ({ team, id }) => taskDiff(await (await teams()).control(team), id),
    'repo.diff': async ({ repo, from, to }) =>
      diffFiles(repo, await commitNamed(repo, from), await commitNamed(repo, to)),

    'worktree.list': async (input, { isAgent }) => {
      const repo = await openMainAndRecover(input.repo);
      if (!isAgent) await expireTrash(repo);
      const views = await viewWorktrees(home, repo);
      if (!input.sizes) return views;
      const sizes = await worktreeSizes(home, repo);
      return views.map((view) => ({ ...view, size: sizes[view.path] }));
    },
    'worktree.sizes': async ({ repo }) => worktreeSizes(home, await openMainAndRecover(repo)),
    'worktree.watch': ({ repo }, { watches, emit }) =>
      watches.start(REPO_WATCH, async () => ({
        first: undefined,
        stop: await watchRepository(await openMainAndRecover(repo), (change) =>
          emit({ type: 'repo', repo, ...change }),
        ),
      })),
    'worktree.unwatch': (_, { watches }) => watches.end(REPO_WATCH),
    'worktree.inspect': (target) => inspectAt(user, target),
    'worktree.remove': (request, { jobs }) =>
      jobs.run(request.job, (job) => removeAt(user, request, label, job)),
    'worktree.keep': ({ keep, ...target }) => keepAt(user, target, keep),
    'worktree.tryIt': (request, { jobs }) =>
      jobs.run(request.job, async (job) =>
        tryIt(user, await (await teams()).control(request.team), job),
      ),
    'worktree.stop': ({ job }, { jobs }) => jobs.stop(job),

    'trash.list': async ({ repo }) => listTrash(await openMainAndRecover(repo)),
    'trash.restore': async ({ repo, id }) => restoreWorktree(await openMainAndRecover(repo), id),
    'trash.empty': async ({ repo, ids }) => emptyTrash(await openMainAndRecover(repo), ids),
  };
}

async function commitNamed(repo: string, name: string): Promise<string> {
  const commit = await resolveCommit(repo, name);
  if (!commit) throw new KumikiError('not_found', `${repo} has no commit ${name}.`);
  return commit;
}
