import {
  FolderOpen,
  GitMerge,
  Lock,
  LockOpen,
  SquarePen,
  SquareTerminal,
  Trash2,
} from 'lucide-react';
import type { WorktreeView } from '../../../shared/git/worktree';
import { canOpenIn } from '../../hosts/folders';
import { callOn, isMac } from '../../state/bridge';
import type { MenuEntry } from '../../ui/overlays/Menu';
import { openFolder } from '../Folder';
import type { MergeTarget } from '../merge/draft';
import { showMerge } from '../open';
import { changing } from '../refresh';
import { showRemove } from '../RemoveDialog';
import { nameOf } from '../words';

const OPENERS = [
  { program: 'editor', label: 'Open in editor', icon: SquarePen, keys: 'E' },
  { program: 'terminal', label: 'Open in terminal', icon: SquareTerminal, keys: 'T' },
  { program: 'files', label: 'Show the folder', icon: FolderOpen },
] as const;

function mergeTargetOf(repo: string, worktree: WorktreeView, into?: string): MergeTarget {
  const { owner, branch, head, changes } = worktree;
  return owner.kind === 'merge'
    ? { repo, branch: owner.branch, into: owner.into }
    : { repo, branch: branch ?? head, into, uncommitted: changes };
}

/** What can be done with a worktree. `base` is where the open team's work goes. */
export function actionsOn(
  host: string,
  repo: string,
  worktree: WorktreeView,
  base?: string,
): MenuEntry[] {
  const { path, main, missing, kept, owner } = worktree;
  const opening = OPENERS.filter(({ program }) => canOpenIn(host, program)).map(
    ({ program, ...entry }): MenuEntry => ({
      ...entry,
      disabled: missing,
      run: () => openFolder(host, path, program),
    }),
  );
  if (main) return opening;
  return [
    ...opening,
    {
      label: owner.kind === 'merge' ? 'Finish the merge…' : 'Merge…',
      icon: GitMerge,
      keys: 'Shift+M',
      run: () => showMerge(host, mergeTargetOf(repo, worktree, base)),
    },
    {
      label: kept ? 'Stop keeping' : 'Keep',
      icon: kept ? LockOpen : Lock,
      keys: 'Shift+K',
      run: () => changing(callOn(host, 'worktree.keep', { repo, path, keep: !kept })),
    },
    {
      label: 'Remove…',
      icon: Trash2,
      keys: isMac ? 'Backspace' : 'Delete',
      danger: true,
      run: () => showRemove(host, { repo, name: nameOf(worktree), inspection: worktree }),
    },
  ];
}
