import type { Settings } from '../../../../shared/project/settings';
import type { OptionChanges, TeamConfig, TeamOptions } from '../../../../shared/team';
import { withMode } from '../../roster';

function withChanges(options: TeamOptions, changes: OptionChanges): TeamOptions {
  const given = Object.entries<unknown>(changes).filter(([, value]) => value !== undefined);
  return { ...options, ...Object.fromEntries(given) };
}

/** For a new team. */
export function optionsFor(
  { mode, teammates, budget }: Settings,
  changes: OptionChanges,
): TeamOptions {
  return withChanges({ mode, teammates, budget, plans: 'lead', review: false }, changes);
}

/** A new mode for the team is every member's, and ends what approved plans had granted. */
export function configured(config: TeamConfig, changes: OptionChanges): TeamConfig {
  const { mode } = changes;
  const options = withChanges(config.options, changes);
  if (!mode || mode === config.options.mode) return { ...config, options };
  return { ...config, options, members: config.members.map((member) => withMode(member, mode)) };
}
