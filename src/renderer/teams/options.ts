import type { InputOf } from '../../shared/contract';
import type { Settings } from '../../shared/settings';
import type { Mode, OptionChanges, TeamOptions } from '../../shared/team';
import { optionalNumber, optionalText } from '../ui/useForm';

/** A team's options as a form holds them. */
export interface OptionValues {
  mode: Mode;
  model: string;
  teammateModel: string;
  /** Undefined until the user edits it: the repository's then counts. */
  setup?: string;
  check?: string;
  plans: TeamOptions['plans'];
  review: boolean;
  teammates: string;
  budget: string;
  parallelChecks: string;
  checkTimeoutSeconds: string;
}

export function toValues(options: OptionChanges): OptionValues {
  return {
    mode: options.mode ?? 'acceptEdits',
    model: options.model ?? '',
    teammateModel: options.teammateModel ?? '',
    setup: options.setup,
    check: options.check,
    plans: options.plans ?? 'lead',
    review: options.review ?? false,
    teammates: String(options.teammates ?? ''),
    budget: String(options.budget ?? ''),
    parallelChecks: String(options.parallelChecks ?? ''),
    checkTimeoutSeconds: String(options.checkTimeoutSeconds ?? ''),
  };
}

function allOptions(values: OptionValues): OptionChanges {
  return {
    mode: values.mode,
    model: optionalText(values.model),
    teammateModel: optionalText(values.teammateModel),
    setup: values.setup?.trim(),
    check: values.check?.trim(),
    plans: values.plans,
    review: values.review,
    teammates: optionalNumber(values.teammates),
    budget: optionalNumber(values.budget),
    parallelChecks: optionalNumber(values.parallelChecks),
    checkTimeoutSeconds: optionalNumber(values.checkTimeoutSeconds),
  };
}

export function toOptions(values: OptionValues): OptionChanges {
  const entries: [string, unknown][] = Object.entries(allOptions(values));
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

const CLEARABLE = [
  'budget',
  'check',
  'checkTimeoutSeconds',
  'model',
  'parallelChecks',
  'setup',
  'teammateModel',
] as const;

/** Only what the user changed, so that a change made elsewhere in the meantime stays. */
export function toChanges(
  before: OptionValues,
  after: OptionValues,
  settings: Settings,
): Omit<InputOf<'team.configure'>, 'team'> {
  const old = allOptions(before);
  // A team always has this limit, so an emptied field means the default that it then shows.
  const now = { teammates: settings.teammates, ...toOptions(after) };
  const changed = Object.entries(now).filter(
    ([key, value]) => value !== old[key as keyof OptionChanges],
  );
  return {
    options: Object.fromEntries(changed),
    clear: CLEARABLE.filter((key) => old[key] !== undefined && now[key] === undefined),
  };
}
