import { useEffect } from 'react';
import { create } from 'zustand';
import type { TeamView } from '../../shared/views';
import { useMerged } from '../worktrees/useMerged';

const useKnown = create<{ team?: string; into?: string }>(() => ({}));

/** For one component alone, as each answer takes git a while. */
export function useFollowMerged(team: TeamView): void {
  const merged = useMerged(team.outcome?.status === 'finished' ? team : undefined);
  const into = merged?.isWhole ? merged.into : undefined;
  useEffect(() => {
    useKnown.setState({ team: team.id, into });
    return () => useKnown.setState({ into: undefined });
  }, [team.id, into]);
}

/** The branch that holds all the work of a team whose run has finished. */
export function useMergedInto({ id, outcome }: TeamView): string | undefined {
  return useKnown(({ team, into }) =>
    team === id && outcome?.status === 'finished' ? into : undefined,
  );
}
