import type { FilesystemConfig } from '@anthropic-ai/sandbox-runtime';
import { holdsPath, type Roots } from '../../permissions/paths';
import { type PathLimits, resolvePaths } from '../../project/claude/sandbox';

/**
 * Adds Claude Code's `sandbox.filesystem` to a box. `needed` stay readable under a folder that is
 * hidden whole, such as the home folder. `existing` drops the paths that are not there.
 */
export async function limitPaths(
  filesystem: FilesystemConfig,
  limits: PathLimits,
  { worktree, repo, userHome }: Roots,
  { needed, existing }: { needed: string[]; existing: (paths: string[]) => Promise<string[]> },
): Promise<void> {
  const full = (paths: string[]): string[] => resolvePaths(paths, userHome, [worktree, repo]);
  filesystem.denyWrite.push(...(await existing(full(limits.denyWrite))));
  if (limits.denyRead.length === 0) return;
  // An exception wins over what hides it, so it must not reach into what Kumiki itself hides.
  const exceptions = (await existing(full(limits.allowRead))).filter(
    (path) => !filesystem.denyRead.some((hidden) => holdsPath(hidden, path)),
  );
  filesystem.allowRead = [...(filesystem.allowRead ?? []), ...needed, ...exceptions];
  filesystem.denyRead = [...filesystem.denyRead, ...full(limits.denyRead)];
}
