import { can } from '../../shared/capabilities';
import type { MergedState } from '../../shared/contract/git/review';
import type { TeamView } from '../../shared/views';
import { useLoad } from '../ui/hooks/useLoad';
import { useFollow } from './refresh';

/** What of the team's work is merged, in whatever way. */
export function useMerged(team: TeamView | undefined): MergedState | undefined {
  const merged = useLoad('team.merged', team && can(team).land ? { team: team.id } : undefined);
  useFollow('git', merged);
  return merged.data ?? undefined;
}
