/** Which engines a team may run on. */
import { BUILTIN, engineTitle, requireOutsideEngine } from '../../../shared/agent/engines';
import { KumikiError } from '../../../shared/errors';
import { formatCost } from '../../../shared/format';
import { LEAD } from '../../../shared/names';
import type { Settings } from '../../../shared/project/settings';
import type { TeamConfig, TeamOptions } from '../../../shared/team';
import { defaultEngine, engineOf, reviewerOf } from '../access';
import { budgetOf } from '../budget/budget';

/** Those among which the lead may choose for a teammate, the default first. */
export const allowedEngines = (options: TeamOptions): string[] => [
  ...new Set([
    defaultEngine(options),
    defaultEngine(options, LEAD),
    ...(options.allowedEngines ?? []),
  ]),
];

/** Those of its members and its reviewer, and of any that its lead may spawn. */
export function enginesOf({ members, options }: Pick<TeamConfig, 'members' | 'options'>): string[] {
  const hasLead = members.some(({ name }) => name === LEAD);
  const reviewer = options.reviewer ? [reviewerOf(options).engine] : [];
  return [
    ...new Set([
      ...members.map(engineOf),
      ...reviewer,
      ...(hasLead ? allowedEngines(options) : []),
    ]),
  ];
}

/** Refuses a name that is no engine, and a budget that an engine would spend past unseen. */
export function judgeEngines(
  team: Pick<TeamConfig, 'members' | 'options' | 'demo'>,
  settings: Pick<Settings, 'budget' | 'engines'>,
): void {
  const { engine, teammateEngine, reviewerEngine, allowedEngines: allowed = [] } = team.options;
  const budget = budgetOf(team, settings);
  for (const name of [
    ...team.members.map(engineOf),
    engine,
    teammateEngine,
    reviewerEngine,
    ...allowed,
  ]) {
    if (name === undefined || name === BUILTIN) continue;
    if (team.demo) {
      throw new KumikiError('refused', 'The demo is scripted, so it runs on no other engine.');
    }
    if (requireOutsideEngine(name, settings.engines).reportsCost || budget === 'none') continue;
    throw new KumikiError('refused', {
      problem: `${engineTitle(name)} reports no cost, so the team's budget of ${formatCost(budget)} cannot be enforced`,
      fix: 'set the budget to none (--budget none), or choose another engine',
    });
  }
}
