import { KumikiError } from '../../shared/errors';
import type { Settings } from '../../shared/settings';
import type { TeamConfig, TeamOptions } from '../../shared/team';
import { NO_USAGE } from '../../shared/usage';
import { costOf } from '../agent/model/prices';
import { modelOf } from './member/access';

/** A budget cannot be kept without prices. */
export function requirePrices(options: TeamOptions, models: string[], settings: Settings): void {
  if (options.budget === undefined) return;
  const unknown = models.find((model) => costOf(model, NO_USAGE, settings.prices) === null);
  if (!unknown) return;
  throw new KumikiError(
    'refused',
    `The price of ${unknown} is unknown, so a budget cannot be kept: enter it in Settings › Models ("prices" in settings.json), or run without a budget.`,
  );
}

/** For the members that it has, and for any teammate that it may spawn. */
export function requireTeamPrices(config: TeamConfig, settings: Settings): void {
  const models = config.members.map((member) => modelOf(config, settings, member));
  requirePrices(config.options, [modelOf(config, settings), ...models], settings);
}
