import type { Outcome } from '../../../shared/team';
import type { TeamStore } from '../../store/team-store';

export const USER_STOP = { status: 'stopped', reason: 'You stopped the run.' } as const;

/** An outcome that says only how the run ended. */
export function bareOutcome({ status, reason }: Pick<Outcome, 'status' | 'reason'>): Outcome {
  return { status, reason, summary: '', unlanded: [], endedAt: Date.now() };
}

/** For a run with no outcome, which the next window or server would resume as interrupted. */
export async function markStopped(store: TeamStore, stop = bareOutcome(USER_STOP)): Promise<void> {
  await store.config.update((config) => ({ ...config, outcome: config.outcome ?? stop }));
}
