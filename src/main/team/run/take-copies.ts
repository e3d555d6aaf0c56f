import { join } from 'node:path';
import { USER } from '../../../shared/names';
import type { Request } from '../../../shared/request';
import { updateRemembered } from '../../project/remembered';
import { copyIncluded } from '../../git/worktree/fill';
import { exists } from '../../store/files';
import type { Run } from './run';

/** Copies the ignored files that the user accepted. It may run twice, after a crash. */
export async function takeCopies(run: Run, request: Request): Promise<void> {
  const { status, answer } = request;
  const copy = request.type === 'broken_check' && request.payload.copy;
  if (!copy || status !== 'approved' || answer?.by !== USER) return;
  if (!answer.accept && !answer.remember) return;
  const { host, repo, sources } = run.context;
  const add = <Holder extends { copied?: string[] }>(holder: Holder): Holder => ({
    ...holder,
    copied: [...new Set([...(holder.copied ?? []), ...copy])],
  });
  if (answer.remember) {
    await updateRemembered(host.home, repo.root, add);
    await sources.refresh();
  } else {
    await run.store.config.update(add);
    run.config = add(run.config);
  }
  for (const { name, path } of run.worktrees.values()) {
    if (!(await exists(join(path, '.git')))) continue;
    for (const text of await copyIncluded(repo.root, path, run.copied)) {
      run.notice({ level: 'warning', member: name, text });
    }
  }
}
