import type { InputOf } from '../../shared/contract';
import { BUILTIN } from '../../shared/agent/engines';
import type { Effort } from '../../shared/agent/models';
import type { Settings } from '../../shared/project/settings';
import {
  CLEARABLE_OPTIONS,
  type Mode,
  type OptionChanges,
  type TeamOptions,
} from '../../shared/team';
import { type Budget, budgetIn } from '../../shared/agent/usage';
import { optionalNumber, optionalText } from '../ui/hooks/useForm';

/** A team's options as a form holds them. */
export interface OptionValues {
  mode: Mode;
  engine: string;
  teammateEngine: string;
  allowedEngines: string[];
  model: string;
  teammateModel: string;
  effort: Effort | '';
  teammateEffort: Effort | '';
  /** Undefined until the user edits it: the repository's then counts. */
  setup?: string;
  check?: string;
  plans: TeamOptions['plans'];
  review: boolean;
  reviewer: boolean;
  reviewerEngine: string;
  reviewerModel: string;
  teammates: string;
  budget: string;
  parallelChecks: string;
  checkTimeoutSeconds: string;
}

export function toValues(options: OptionChanges): OptionValues {
  return {
    mode: options.mode ?? 'acceptEdits',
    engine: options.engine ?? '',
    teammateEngine: options.teammateEngine ?? '',
    allowedEngines: options.allowedEngines ?? [],
    model: options.model ?? '',
    teammateModel: options.teammateModel ?? '',
    effort: options.effort ?? '',
    teammateEffort: options.teammateEffort ?? '',
    setup: options.setup,
    check: options.check,
    plans: options.plans ?? 'lead',
    review: options.review ?? false,
    reviewer: options.reviewer ?? false,
    reviewerEngine: options.reviewerEngine ?? '',
    reviewerModel: options.reviewerModel ?? '',
    teammates: String(options.teammates ?? ''),
    budget: String(options.budget ?? ''),
    parallelChecks: String(options.parallelChecks ?? ''),
    checkTimeoutSeconds: String(options.checkTimeoutSeconds ?? ''),
  };
}

export function enginesIn(values: OptionValues): {
  lead: string;
  teammates: string;
  reviewer: string;
  all: string[];
} {
  const lead = values.engine || BUILTIN;
  const teammates = values.teammateEngine || lead;
  const reviewer = (values.reviewer && values.reviewerEngine) || teammates;
  return { lead, teammates, reviewer, all: [lead, teammates, reviewer, ...values.allowedEngines] };
}

/** An empty field means the default, and a mistyped one must not. */
export function optionalBudget(text: string): Budget | undefined {
  const budget = budgetIn(text);
  if (budget !== undefined || text.trim() === '') return budget;
  throw new Error('The budget is no amount: type US dollars, such as 25 or 2.50, or none.');
}

function allOptions(values: OptionValues): OptionChanges {
  return {
    mode: values.mode,
    engine: optionalText(values.engine),
    teammateEngine: optionalText(values.teammateEngine),
    allowedEngines: values.allowedEngines.length > 0 ? values.allowedEngines : undefined,
    model: optionalText(values.model),
    teammateModel: optionalText(values.teammateModel),
    effort: values.effort || undefined,
    teammateEffort: values.teammateEffort || undefined,
    setup: values.setup?.trim(),
    check: values.check?.trim(),
    plans: values.plans,
    review: values.review,
    reviewer: values.reviewer,
    reviewerEngine: optionalText(values.reviewerEngine),
    reviewerModel: optionalText(values.reviewerModel),
    teammates: optionalNumber(values.teammates),
    budget: optionalBudget(values.budget),
    parallelChecks: optionalNumber(values.parallelChecks),
    checkTimeoutSeconds: optionalNumber(values.checkTimeoutSeconds),
  };
}

export function toOptions(values: OptionValues): OptionChanges {
  const entries: [string, unknown][] = Object.entries(allOptions(values));
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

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
    clear: CLEARABLE_OPTIONS.filter((key) => old[key] !== undefined && now[key] === undefined),
  };
}
