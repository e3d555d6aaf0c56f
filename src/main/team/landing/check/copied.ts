import type { Sources } from '../../../project/in-effect';
import { readableAmong } from './ignored-files';

/** The checkout's ignored files that the user chose to copy into a team's worktrees. */
export function copiedInEffect(
  { project, remembered }: Pick<Sources, 'project' | 'remembered'>,
  checkout: string,
  team?: { copied?: string[] },
): string[] {
  const chosen = new Set([...(remembered.copied ?? []), ...(team?.copied ?? [])]);
  return readableAmong([...chosen], project.rules, checkout);
}
