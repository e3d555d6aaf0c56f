import type { WorktreeView } from '../../shared/git/worktree';
import { baseName } from '../ui/format';

export function nameOf({ owner, main, path }: WorktreeView): string {
  if (main) return 'Main checkout';
  if (owner.kind === 'member') return owner.name;
  if (owner.kind === 'try-it') return 'Try it';
  if (owner.kind === 'merge') return `Merge into ${owner.into}`;
  return baseName(path);
}

export function teamOf({ owner }: WorktreeView): string | undefined {
  return 'team' in owner ? owner.team : undefined;
}

/** The name of the worktree that was at `path`, as far as its folder tells. */
export function folderName(path: string): string {
  if (/\/\.merges\/[^/]+$/.test(path)) return 'Merge by hand';
  const name = baseName(path);
  return name === '.try-it' ? 'Try it' : name;
}
