import { join } from 'node:path';
import { keysIn } from '../../git/worktree/git-crypt';
import { privateFolderOf } from '../../git/private/folder';
import type { RealRefs } from '../../git/private/real-refs';
import { branchFolder, refreshPrivate, type View } from '../../git/private/refresh';
import { takeIn } from '../../git/private/take-in';
import { exists } from '../../store/files';
import { writeGitShim } from '../environment/git-shim';

const STASHED = 'What is in your stash does not land, and goes with this worktree: pop or drop it.';

/** What a sandbox needs for git to work in a worktree, with the repository itself read-only. */
export interface SandboxedGit {
  /** The repository's git folder. */
  common: string;
  writable: string[];
  /** Inside those: what says where git looks. */
  guarded: string[];
  hidden: string[];
  mounts: string[];
  /** Bash to come before a script. */
  preamble: string;
  /** Resolves to remarks for the member. */
  settle: () => Promise<string[]>;
}

/**
 * Readies the worktree's private git folder for one command. On Linux a mount leads git there.
 * macOS has no mounts, so a `git` in `bin` does; any other finds the real folder, and cannot write.
 */
export async function prepareGit(
  { worktree, bin, realRefs }: { worktree: string; bin: string; realRefs: RealRefs },
  view: View,
  may: 'read' | 'stage' | 'commit',
  platform = process.platform,
): Promise<SandboxedGit | undefined> {
  const folder = await privateFolderOf(worktree);
  if (!folder) return undefined;
  // A background job may have used git since the last command.
  const earlier = await takeIn(folder);
  await refreshPrivate(folder, view, realRefs);
  const writable = may === 'read' ? [] : [folder.gitDir, folder.objects];
  if (may === 'commit') writable.push(branchFolder(folder, view.prefix));
  const info = join(folder.objects, 'info');
  // Hooks such as lint-staged need a stash. Only Seatbelt can allow a file that does not exist yet.
  const refs = join(folder.root, 'refs');
  const stash = may === 'read' ? [] : [join(refs, 'stash'), join(refs, 'stash.lock')];
  // The library would drop these if the repository's path held a bracket.
  const inPlace = (how: string, paths: string[]): string[] =>
    paths.flatMap((path) => [how, path, path]);
  const mounts = [
    ...inPlace('--bind', may === 'read' ? [] : [refs]),
    ...inPlace('--ro-bind', [join(refs, 'heads'), join(refs, 'tags')]),
    ...inPlace('--bind', writable),
    ...inPlace('--ro-bind', [info]),
    ...['--ro-bind', folder.pointer, join(worktree, '.git')],
  ];
  const canMount = platform === 'linux';
  return {
    common: folder.common,
    writable: canMount ? writable : [...writable, ...stash],
    guarded: [info],
    hidden: [keysIn(folder.common)],
    mounts: canMount ? mounts : [],
    preamble: canMount ? '' : await writeGitShim(bin, folder, folder.gitDir, '*'),
    settle: async () => [
      ...earlier,
      ...(await takeIn(folder)),
      ...((await exists(join(refs, 'stash'))) ? [STASHED] : []),
    ],
  };
}
