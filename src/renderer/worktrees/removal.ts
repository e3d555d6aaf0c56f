import type { Removal } from '../../shared/contract/git/worktrees';
import { plural } from '../../shared/format';
import { callApi, callOn } from '../state/bridge';
import { toast } from '../ui/overlays/toast';
import { changing } from './refresh';
import { folderName } from './words';

export type RemovedWorktree = Extract<Removal, { status: 'removed' }>;

export async function restore(host: string, repo: string, id: string): Promise<void> {
  const { path, notes } = await changing(callOn(host, 'trash.restore', { repo, id }));
  toast([`Restored ${folderName(path)}`, ...notes].join('\n'), { stays: notes.length > 0 });
}

/** Says what went to the trash, and offers it back. */
export function announceRemoval(host: string, removed: RemovedWorktree[], name?: string): void {
  if (removed.length === 0) return;
  const skipped = removed.some(({ teardown }) => teardown?.status === 'untrusted')
    ? '. The teardown was not run: you have not trusted this repository’s commands.'
    : '';
  const restoreAll = async (): Promise<void> => {
    for (const { repo, id } of removed) await restore(host, repo, id);
  };
  toast(`Moved ${name ?? plural(removed.length, 'worktree')} to the trash${skipped}`, {
    action: { label: 'Restore', run: restoreAll },
  });
}

export async function restoreBranches(team: string): Promise<void> {
  const { branches } = await changing(callApi('team.restoreBranches', { team }));
  toast(`Restored ${plural(branches.length, 'branch', 'branches')}`);
}

export async function removeBranches(team: string, only: string[]): Promise<void> {
  const { branches } = await callApi('team.removeBranches', { team, only });
  toast(`Removed ${plural(branches.length, 'merged branch', 'merged branches')}`, {
    action: { label: 'Undo', run: () => restoreBranches(team) },
  });
}
