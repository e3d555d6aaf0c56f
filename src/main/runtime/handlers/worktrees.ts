import type { Handlers } from '../../../shared/contract';
import type { worktreeCommands } from '../../../shared/contract/worktrees';
import { KumikiError } from '../../../shared/errors';
import { diffFiles } from '../../git/read/diff';
import { resolveCommit } from '../../git/refs';
import { openMainAndRecover } from '../../git/open';
import { emptyTrash, expireTrash, listTrash } from '../../git/trash/empty';
import { restoreWorktree } from '../../git/trash/restore';
import { watchRepository } from '../../git/watch';
import { KeyedMutex } from '../../lib/concurrency';
import type { Stop } from '../../store/watch';
import type { ApiContext } from '../context';
import { Jobs } from '../jobs';
import { taskDiff } from '../../repo/task-diff';
import { tryIt } from '../../repo/try-it';
import { viewWorktrees, worktreeSizes } from '../../repo/worktree-list';
import { inspectAt, keepAt, removeAt } from '../../repo/worktree-removal';

export function worktreeHandlers(context: ApiContext): Handlers<typeof worktreeCommands> {
  const { home } = context;
  const jobs = new Jobs(context);
  const watchOnly = repoWatcher(context);
  return {
    'task.diff': async ({ team, id }) => taskDiff(await home.openTeam(team), id),
    'repo.diff': async ({ repo, from, to }) =>
      diffFiles(repo, await commitNamed(repo, from), await commitNamed(repo, to)),

    'worktree.list': async (input) => {
      const repo = await openMainAndRecover(input.repo);
      await expireTrash(repo);
      const views = await viewWorktrees(home, repo);
      if (!input.sizes) return views;
      const sizes = await worktreeSizes(home, repo);
      return views.map((view) => ({ ...view, size: sizes[view.path] }));
    },
    'worktree.sizes': async ({ repo }) => worktreeSizes(home, await openMainAndRecover(repo)),
    'worktree.watch': ({ repo }) => watchOnly(repo),
    'worktree.unwatch': () => watchOnly(undefined),
    'worktree.inspect': (target) => inspectAt(context, target),
    'worktree.remove': (request) =>
      jobs.run(request.job, (job) => removeAt(context, request, context.label, job)),
    'worktree.keep': ({ keep, ...target }) => keepAt(context, target, keep),
    'worktree.tryIt': (request) =>
      jobs.run(request.job, (job) => tryIt(context, request.team, job)),
    'worktree.stop': ({ job }) => jobs.stop(job),

    'trash.list': async ({ repo }) => listTrash(await openMainAndRecover(repo)),
    'trash.restore': async ({ repo, id }) => restoreWorktree(await openMainAndRecover(repo), id),
    'trash.empty': async ({ repo, ids }) => emptyTrash(await openMainAndRecover(repo), ids),
  };
}

/** The window shows one repository at a time. */
function repoWatcher(context: ApiContext): (repo?: string) => Promise<void> {
  const turns = new KeyedMutex();
  let stop: Stop | undefined;
  const watchOnly = (repo?: string): Promise<void> =>
    turns.take(async () => {
      await stop?.();
      stop = undefined;
      if (repo === undefined) return;
      stop = await watchRepository(await openMainAndRecover(repo), (change) =>
        context.emit({ type: 'repo', repo, ...change }),
      );
    });
  context.onDispose(watchOnly);
  return watchOnly;
}

async function commitNamed(repo: string, name: string): Promise<string> {
  const commit = await resolveCommit(repo, name);
  if (!commit) throw new KumikiError('not_found', `${repo} has no commit ${name}.`);
  return commit;
}
