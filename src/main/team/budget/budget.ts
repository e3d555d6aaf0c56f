import type { RequestOf } from '../../../shared/request';
import type { Settings } from '../../../shared/project/settings';
import type { TeamConfig } from '../../../shared/team';
import { type Budget, UNPRICED_CALLS } from '../../../shared/agent/usage';

export type Overrun = RequestOf<'budget'>['payload'];

/** What a team's model calls have come to. */
export interface Spent {
  /** In US dollars. */
  cost: number;
  /** Those whose price or usage is unknown, so that `cost` falls short of them. */
  unpricedCalls: number;
}

type BudgetedTeam = Pick<TeamConfig, 'options' | 'demo' | 'unpricedCallsApproved'>;

/** A demo costs nothing. */
export const budgetOf = (
  { options, demo }: BudgetedTeam,
  settings: Pick<Settings, 'budget'>,
): Budget => options.budget ?? (demo ? 'none' : settings.budget);

/** What the user must be asked before the team's next call, if anything. */
export function overrunOf(
  team: BudgetedTeam,
  settings: Pick<Settings, 'budget'>,
  { cost: spent, unpricedCalls }: Spent,
): Overrun | undefined {
  const budget = budgetOf(team, settings);
  if (budget === 'none') return undefined;
  if (spent >= budget) return { spent, budget };
  const isDue = unpricedCalls >= (team.unpricedCallsApproved ?? 0) + UNPRICED_CALLS;
  return isDue ? { spent, budget, unpricedCalls } : undefined;
}

/** Whether what was asked is still the question. */
export const stillStands = (asked: Overrun, now: Overrun | undefined): boolean =>
  now?.budget === asked.budget && !now.unpricedCalls === !asked.unpricedCalls;

/** The team once the user has said to go on, with a new budget or without. */
export function withApproval(
  team: TeamConfig,
  { spent, budget, unpricedCalls }: Overrun,
  given: Budget | undefined,
): TeamConfig {
  const next = given ?? (unpricedCalls ? team.options.budget : spent + budget);
  return {
    ...team,
    options: { ...team.options, budget: next },
    unpricedCallsApproved: unpricedCalls ?? team.unpricedCallsApproved,
  };
}
