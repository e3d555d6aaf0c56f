import { KumikiError } from '../../../../shared/errors';
import { LEAD } from '../../../../shared/names';
import type { Settings } from '../../../../shared/project/settings';
import type {
  CLEARABLE_OPTIONS,
  Member,
  OptionChanges,
  TeamConfig,
  TeamOptions,
} from '../../../../shared/team';
import { defaultEngine, engineOf } from '../../access';
import { withMode } from '../../roster';

function withChanges(options: TeamOptions, changes: OptionChanges): TeamOptions {
  const given = Object.entries<unknown>(changes).filter(([, value]) => value !== undefined);
  return { ...options, ...Object.fromEntries(given) };
}

/** For a new team. An engine that is named for it wins over the user's usual one for teammates. */
export function optionsFor(settings: Settings, changes: OptionChanges): TeamOptions {
  const { mode, teammates, budget, engine } = settings;
  const teammateEngine = changes.engine ? undefined : settings.teammateEngine;
  const usual = withChanges(
    { mode, teammates, budget, plans: 'lead', review: false },
    { engine, teammateEngine },
  );
  return withChanges(usual, changes);
}

/** A conversation belongs to its engine, so members follow a change only before the first run. */
function membersAfter(config: TeamConfig, options: TeamOptions): Member[] {
  const hasRun = (config.firstTerms ?? config.outcome) !== undefined;
  return config.members.map((member) => {
    const [before, engine] = [config.options, options].map((of) => defaultEngine(of, member.name));
    if (engine === before || engineOf(member) !== before) return member;
    if (!hasRun && !(member.name === LEAD && member.prompt)) return { ...member, engine };
    if (member.name !== LEAD) return member;
    throw new KumikiError(
      'refused',
      `The lead's conversation is with ${engineOf(member)}, so its engine cannot change: choose one for new teammates (--teammate-engine), or start another team.`,
    );
  });
}

/** A new mode for the team is every member's, and ends what approved plans had granted. */
export function configured(
  config: TeamConfig,
  changes: OptionChanges,
  clear: readonly (typeof CLEARABLE_OPTIONS)[number][] = [],
): TeamConfig {
  const { mode } = changes;
  const options = withChanges(config.options, changes);
  for (const field of clear) options[field] = undefined;
  const members = membersAfter(config, options);
  if (!mode || mode === config.options.mode) return { ...config, options, members };
  return { ...config, options, members: members.map((member) => withMode(member, mode)) };
}
