/**
 * Once a team's work is merged, further work starts from the base as it now is. A team branch that
 * is merged whole simply moves there. One that has been pushed, or has work left, gets a merge of
 * the base. If the base loses that commit again, as by an undo, the team branch goes back.
 */
import { join } from 'node:path';
import { progressOf, withProgress, type Task } from '../../../shared/task';
import type { TeamConfig } from '../../../shared/team';
import { commitTree, identityFor } from '../../git/commit/commit-all';
import { withMergedPart } from '../../git/inspect/merged';
import { mergeTree } from '../../git/merge-tree';
import { moveBack, moveTo, moveToBase } from '../../git/merged-refs';
import { commitsSince } from '../../git/read/history';
import { isOnOtherBranch, isPushed } from '../../git/read/upstream';
import { branchTip, isAncestor } from '../../git/refs';
import type { Repository } from '../../git/repository';
import { watchRefsInTables } from '../../git/watch';
import { checkoutsOf } from '../../git/worktree/admin';
import type { TeamStore } from '../../store/team-store';
import { watchAll, watchFolder, type Stop } from '../../store/watch';
import { mergedTasks, readMerged, type Merged } from '../merged';
import { withFormerTips } from '../worktree/former-tips';

/** A landing that gets in between makes it look again. */
const ATTEMPTS = 5;

/** Any process may call it: the branch moves by compare-and-swap. */
export async function followBase(store: TeamStore, repo: Repository): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const [team, tasks] = await Promise.all([store.config.read(), store.tasks.list()]);
    if (!tasks.some((task) => progressOf(task).landing)) return;
    await leaveUndoneBase(store, repo);
    const merged = await readMerged(repo, team, { onlyBase: true });
    if (!merged || mergedTasks(tasks, merged).length === 0) return;
    if ((await checkoutsOf(repo, team.branch)).length > 0) return;
    const to = await nextTip(team, merged);
    if (!to) return;

    // First, so that no task is ever seen without its work.
    if (to === merged.intoTip) await noteLeaving(store, team, merged);
    if (!(await moveToBase(team, { from: merged.tip, to, base: merged.intoTip }))) continue;
    const text = `${merged.into} has the team's work, so ${team.branch} goes on from ${merged.into} as it is now.`;
    await store.events.append({ type: 'notice', at: Date.now(), level: 'info', text });
    return;
  }
}

/** Undefined if the branch should stay. A conflict with what is left is for the merge to show. */
async function nextTip(team: TeamConfig, merged: Merged): Promise<string | undefined> {
  const { repo: cwd, branch } = team;
  const { tip, into, intoTip, upTo, holder } = merged;
  const message = `Merge ${into} into the team branch`;
  if (upTo === tip) {
    if (await isAncestor(cwd, intoTip, tip)) return undefined;
    return (await isPushed(cwd, branch)) ? withMergedPart(cwd, intoTip, tip, message) : intoTip;
  }
  if (holder === upTo || (await isAncestor(cwd, holder, tip))) return undefined;
  const base = await withMergedPart(cwd, intoTip, upTo);
  const { tree, conflicts } = await mergeTree(cwd, tip, base);
  if (conflicts.length > 0) return undefined;
  return commitTree(cwd, { tree, parents: [tip, base], message, identity: await identityFor(cwd) });
}

/**
 * Tells each task whose commit leaves the team branch which of the base's holds its work. Work may
 * also have begun on a commit that is no task's, such as a revert.
 */
async function noteLeaving(store: TeamStore, team: TeamConfig, merged: Merged): Promise<void> {
  const leaving = new Set(await commitsSince(team.repo, merged.intoTip, merged.tip));
  await store.config.update((fresh) => withFormerTips(fresh, [...leaving]));
  for (const task of await store.tasks.list()) {
    const { landing, keptIn } = progressOf(task);
    const commit = [landing?.to, keptIn].find((one) => one && leaving.has(one));
    if (!commit) continue;
    const holder = merged.copies?.get(commit) ?? merged.holder;
    await store.tasks.update(task.id, (fresh) => withProgress(fresh, { keptIn: holder }));
  }
}

/** Work that has begun, or landed, since the move is built on that commit, which then stays. */
export async function leaveUndoneBase(store: TeamStore, repo: Repository): Promise<void> {
  const [team, tasks] = await Promise.all([store.config.read(), store.tasks.list()]);
  const isUnderWay = (task: Task): boolean =>
    task.status !== 'completed' && !!progressOf(task).begun;
  if (tasks.some(isUnderWay)) return;
  for (;;) {
    const tip = await branchTip(repo, team.branch);
    const move = tip && (await moveTo(team, tip));
    if (!move || (await isOnOtherBranch(repo.root, move.base))) return;
    if ((await checkoutsOf(repo, team.branch)).length > 0 || !(await moveBack(team, move))) return;

    const back = new Set(await commitsSince(repo.root, move.to, move.from));
    for (const task of tasks.filter((one) => back.has(progressOf(one).landing?.to ?? ''))) {
      await store.tasks.update(task.id, (fresh) => withProgress(fresh, { keptIn: undefined }));
    }
  }
}

/** Says when the base, or a remote's branch of its name, has moved. */
export function watchBase(repo: Repository, base: string, onMove: () => void): Promise<Stop> {
  const listener = (name?: string): void => {
    if (name !== undefined && `/${name}`.endsWith(`/${base}`)) onMove();
  };
  const { commonDir } = repo;
  const slashes = base.split('/').length - 1;
  return watchAll([
    watchFolder(join(commonDir, 'refs', 'heads'), listener, { depth: slashes }),
    watchFolder(join(commonDir, 'refs', 'remotes'), listener, { depth: slashes + 1 }),
    watchRefsInTables(repo, [`refs/heads/${base}`, `refs/remotes/*/${base}`], onMove),
  ]);
}
