/** The options that are stored with a team, shared by every command that sets them. */
import {
  type Command,
  type CommandUnknownOpts,
  InvalidArgumentError,
  Option,
  type OptionValues,
} from '@commander-js/extra-typings';
import type { InputOf } from '../../shared/contract';
import { BUILTIN, engineNameSchema, outsideEngines } from '../../shared/agent/engines';
import { effortSchema } from '../../shared/agent/models';
import {
  modeSchema,
  type OptionChanges,
  optionChangesSchema,
  teamOptionsSchema,
} from '../../shared/team';
import { dollars, filled, upTo, wholeNumber } from './options';

export const baseOption = new Option(
  '--base <ref>',
  'where the team branch starts (default: the current branch)',
);
export const includeChangesOption = new Option(
  '--include-changes',
  'start from a snapshot of your uncommitted changes',
);
export const trustOption = new Option('--trust', "trust the commands in the repository's settings");

export const rememberOption = new Option(
  '--remember',
  "keep the team's setup, check and grants for this repository's later teams",
);

type Clearable = NonNullable<InputOf<'team.configure'>['clear']>[number];

const CLEARABLE_FLAGS: Record<Clearable, string> = {
  allowedEngines: 'allow-engine',
  budget: 'budget',
  check: 'check',
  checkTimeoutSeconds: 'check-timeout',
  effort: 'effort',
  grants: 'grants',
  model: 'model',
  parallelChecks: 'parallel-checks',
  reviewerEngine: 'reviewer-engine',
  reviewerModel: 'reviewer-model',
  setup: 'setup',
  teammateEffort: 'teammate-effort',
  teammateEngine: 'teammate-engine',
  teammateModel: 'teammate-model',
};
const clearable = Object.values(CLEARABLE_FLAGS).join(', ');

/** Takes an option by its flag, or by its name in the JSON output. */
function cleared(text: string, earlier: Clearable[] | undefined): Clearable[] {
  const found = Object.entries(CLEARABLE_FLAGS).find((names) => names.includes(text));
  if (!found) throw new InvalidArgumentError(`Choose from ${clearable}.`);
  return [...(earlier ?? []), found[0] as Clearable];
}

export const clearOption = new Option(
  '--clear <option...>',
  `go back to the default of: ${clearable}`,
).argParser(cleared);

const limits = teamOptionsSchema.shape;
const checksAtOnce = upTo(limits.parallelChecks.unwrap().maxValue ?? Infinity);
const teammatesAtOnce = upTo(limits.teammates.maxValue ?? Infinity);

const ENGINE_NAMES = [BUILTIN, ...outsideEngines({}).map(({ name }) => name)].join(', ');

/** The user's settings may name more, so the runtime says whether it is one. */
export function engineName(text: string): string {
  if (engineNameSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError(`Choose from ${ENGINE_NAMES}, or one from your settings.`);
}

/** A list such as `codex,gemini`. The option may also be repeated. */
const engineNames = (text: string, earlier: string[] | undefined): string[] => [
  ...(earlier ?? []),
  ...text.split(',').map((name) => engineName(name.trim())),
];

const effortOption = (flags: string, description: string): Option =>
  new Option(flags, description).choices(effortSchema.options);

export function withTeamOptions<Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
): Command<Args, Options> {
  command
    .addOption(new Option('--mode <mode>', 'what needs no asking').choices(modeSchema.options))
    .option('--check <command>', 'must pass before a task lands; "" for none')
    .option('--check-timeout <seconds>', 'how long the check may take', wholeNumber)
    .option('--parallel-checks <n>', 'the most checks at once', checksAtOnce)
    .option('--setup <command>', 'prepares each new worktree')
    .option(
      '--engine <name>',
      `what runs the lead, and by default all: ${ENGINE_NAMES}`,
      engineName,
    )
    .option('--teammate-engine <name>', 'what runs the teammates', engineName)
    .option('--allow-engine <names>', 'others that the lead may choose for a teammate', engineNames)
    .option(
      '--model <id>',
      "the lead's model, and by default the teammates'; or opus, sonnet, haiku",
      filled,
    )
    .option('--teammate-model <id>', "the teammates' model", filled)
    .addOption(effortOption('--effort <level>', 'how hard the lead, and by default all, think'))
    .addOption(effortOption('--teammate-effort <level>', 'how hard the teammates think'))
    .addOption(new Option('--plans <who>', 'who approves plans').choices(['lead', 'user']))
    .option('--teammates <n>', 'the most teammates at once', teammatesAtOnce)
    .option(
      '--budget <usd>',
      'pause and ask once this much is spent (default: 25), or none',
      dollars,
    )
    .option('--review', 'review each task before it lands')
    .option('--no-review', 'land tasks without review')
    .option('--reviewer', 'have an agent review each task before it lands')
    .option('--no-reviewer', 'land tasks without that')
    .addOption(
      new Option('--reviewer-model <id>', "the reviewer's model")
        .argParser(filled)
        .implies({ reviewer: true }),
    )
    .addOption(
      new Option('--reviewer-engine <name>', 'what runs the reviewer')
        .argParser(engineName)
        .implies({ reviewer: true }),
    )
    .addOption(
      new Option('--ignore-untrusted', "run without the repository's untrusted settings").conflicts(
        'trust',
      ),
    );
  return command;
}

/** Only those that were given, so that the rest keep their stored or default values. */
export function teamOptionsOf(command: CommandUnknownOpts): OptionChanges {
  const { checkTimeout, allowEngine, trust, ...given } = command.opts();
  return optionChangesSchema.parse({
    ...given,
    ...(checkTimeout !== undefined && { checkTimeoutSeconds: checkTimeout }),
    ...(allowEngine !== undefined && { allowedEngines: allowEngine }),
    ...(trust === true && { ignoreUntrusted: false }),
  });
}
