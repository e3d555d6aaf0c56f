import { type Effort, resolveModel } from '../../shared/agent/models';
import { grantsIn, isSandboxOn } from '../../shared/project/sandbox';
import type { Settings } from '../../shared/project/settings';
import type { Price } from '../../shared/agent/usage';
import { optionalBudget } from '../teams/options';
import { optionalNumber, optionalText } from '../ui/hooks/useForm';
import { type GrantValues, toGrants, toGrantValues } from './grant-values';
import type { KeyKind } from './key';

export type PriceRow = Record<'model' | keyof Price, string>;

/** The settings as the form holds them. A list is one item a line. */
export interface SettingsValues extends Pick<Settings, 'mode' | 'theme'> {
  sandbox: boolean;
  keyKind: KeyKind;
  secret: string;
  baseUrl: string;
  workspaceId: string;
  budget: string;
  effort: Effort | '';
  teammateEffort: Effort | '';
  engine: string;
  teammateEngine: string;
  model: string;
  teammateModel: string;
  prices: PriceRow[];
  teammates: string;
  parallelChecks: string;
  checkTimeoutSeconds: string;
  shutdownDeadlineSeconds: string;
  compactAtTokens: string;
  stallSeconds: string;
  allow: string;
  ask: string;
  deny: string;
  grants: GrantValues;
  editor: string;
  terminal: string;
}

const lines = (text: string): string[] =>
  text.split('\n').flatMap((line) => optionalText(line) ?? []);

export function toSettingValues(settings: Settings): SettingsValues {
  return {
    keyKind: 'apiKey',
    secret: '',
    baseUrl: settings.baseUrl ?? '',
    workspaceId: settings.workspaceId ?? '',
    budget: String(settings.budget),
    effort: settings.effort ?? '',
    teammateEffort: settings.teammateEffort ?? '',
    engine: settings.engine ?? '',
    teammateEngine: settings.teammateEngine ?? '',
    model: settings.model,
    teammateModel: settings.teammateModel ?? '',
    prices: Object.entries(settings.prices).map(([model, price]) => ({
      model,
      input: String(price.input),
      output: String(price.output),
      cacheRead: String(price.cacheRead),
      cacheWrite: String(price.cacheWrite),
    })),
    mode: settings.mode,
    teammates: String(settings.teammates),
    parallelChecks: String(settings.parallelChecks),
    checkTimeoutSeconds: String(settings.checkTimeoutSeconds),
    shutdownDeadlineSeconds: String(settings.shutdownDeadlineSeconds),
    compactAtTokens: String(settings.compactAtTokens),
    stallSeconds: String(settings.stallSeconds ?? ''),
    allow: settings.permissions.allow.join('\n'),
    ask: settings.permissions.ask.join('\n'),
    deny: settings.permissions.deny.join('\n'),
    sandbox: isSandboxOn(settings.sandbox),
    grants: toGrantValues({ ...grantsIn(settings.sandbox), domains: settings.allowedDomains }),
    editor: settings.editor ?? '',
    terminal: settings.terminal ?? '',
    theme: settings.theme,
  };
}

/** An empty price is an error and never zero, which would switch a budget off. */
function toPrice({ model, ...fields }: PriceRow): [string, Price] {
  if ([model, ...Object.values(fields)].some((text) => text.trim() === '')) {
    throw new Error('A price needs a model and all four figures: fill them in, or remove the row.');
  }
  const { input, output, cacheRead, cacheWrite } = fields;
  return [
    model.trim(),
    {
      input: Number(input),
      output: Number(output),
      cacheRead: Number(cacheRead),
      cacheWrite: Number(cacheWrite),
    },
  ];
}

/** An alias and its id are one model. */
function toPrices(rows: PriceRow[]): Settings['prices'] {
  const prices = rows.map(toPrice);
  const ids = prices.map(([model]) => resolveModel(model) ?? model);
  const twice = ids.find((id, index) => ids.indexOf(id) < index);
  if (twice) throw new Error(`${twice} has two prices: remove one of its rows.`);
  return Object.fromEntries(prices);
}

/** An empty field goes back to its default. */
export function toSettings(values: SettingsValues): Partial<Settings> {
  const { domains = [], ...lists } = toGrants(values.grants);
  return {
    baseUrl: optionalText(values.baseUrl),
    workspaceId: optionalText(values.workspaceId),
    budget: optionalBudget(values.budget),
    effort: values.effort || undefined,
    teammateEffort: values.teammateEffort || undefined,
    engine: optionalText(values.engine),
    teammateEngine: optionalText(values.teammateEngine),
    model: optionalText(values.model),
    teammateModel: optionalText(values.teammateModel),
    prices: toPrices(values.prices),
    mode: values.mode,
    teammates: optionalNumber(values.teammates),
    parallelChecks: optionalNumber(values.parallelChecks),
    checkTimeoutSeconds: optionalNumber(values.checkTimeoutSeconds),
    shutdownDeadlineSeconds: optionalNumber(values.shutdownDeadlineSeconds),
    compactAtTokens: optionalNumber(values.compactAtTokens),
    stallSeconds: optionalNumber(values.stallSeconds),
    permissions: { allow: lines(values.allow), ask: lines(values.ask), deny: lines(values.deny) },
    sandbox: Object.keys(lists).length > 0 ? { enabled: values.sandbox, ...lists } : values.sandbox,
    allowedDomains: domains,
    editor: optionalText(values.editor),
    terminal: optionalText(values.terminal),
    theme: values.theme,
  };
}
