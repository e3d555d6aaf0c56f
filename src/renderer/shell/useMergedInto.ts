import type { TeamView } from '../../shared/views';
import { useMerged } from '../worktrees/useMerged';

/** The branch that holds all the work of a team whose run has finished. */
export function useMergedInto(team: TeamView): string | undefined {
  const merged = useMerged(team.outcome?.status === 'finished' ? team : undefined);
  return merged?.isWhole ? merged.into : undefined;
}
