import type { TeamView } from '../../shared/views';
import { useLastMerge } from '../worktrees/useLastMerge';

/** The branch that the team's work was merged into, if that came after its last run finished. */
export function useMergedInto({ repo, branch, outcome }: TeamView): string | undefined {
  const merge = useLastMerge(outcome?.status === 'finished' ? repo : undefined);
  if (!merge || !outcome) return undefined;
  return merge.branch === branch && merge.at > outcome.endedAt ? merge.into : undefined;
}
