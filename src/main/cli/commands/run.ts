import { type Command, InvalidArgumentError } from '@commander-js/extra-typings';
import type { OutputOf } from '../../../shared/contract';
import { KumikiError, messageOf } from '../../../shared/errors';
import type { Cli } from '../cli';
import { commandInTeam, filled, repoOption } from '../options';
import { rememberTeam, withStartingCommands } from '../project-commands';
import {
  baseOption,
  includeChangesOption,
  rememberOption,
  teamOptionsOf,
  trustOption,
  withTeamOptions,
} from '../team-options';
import { withTrust } from '../trust';
import { attachOption, attachTo } from '../attach';

function pace(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number, such as 0 or 1.5.');
}

/** A team's repository and base are history. Naming them again is fine; changing them is not. */
async function refuseNewOrigin(
  cli: Cli,
  { team, repo, base }: { team: string; repo?: string; base?: string },
): Promise<void> {
  if (repo === undefined && base === undefined) return;
  const view = await cli.call('team.show', { team });
  const root = repo && (await cli.call('repo.inspect', { repo })).root;
  if ((root ?? view.repo) === view.repo && (base ?? view.base) === view.base) return;
  throw new KumikiError(
    'refused',
    `Team "${view.name}" started from ${view.base ?? 'its base'} in ${view.repo ?? 'another repository'}, and that cannot change: start another team with kumiki run.`,
  );
}

export function runCommands(program: Command, cli: Cli): void {
  async function follow(
    team: string | undefined,
    start: () => Promise<OutputOf<'team.run'>>,
  ): Promise<void> {
    const { followRun } = await import('../run/follow');
    await followRun(cli, team, start);
  }

  withTeamOptions(
    commandInTeam(program, 'run', 'give a new team a goal, and follow it to the end')
      .argument('[goal]', 'what the team should do')
      .option('--issue <issue>', 'resolve this GitHub issue: its number or its address', filled)
      .addOption(attachOption)
      .addOption(repoOption)
      .addOption(baseOption)
      .addOption(includeChangesOption)
      .option('--draft', 'only let the lead draft the tasks; resume starts them')
      .addOption(rememberOption)
      .addOption(trustOption),
  ).action(async (words, flags, command) => {
    const { team, repo, base, includeChanges, draft, trust, remember, issue, attach } = flags;
    if (words === undefined && issue === undefined) {
      command.error("error: missing required argument 'goal', or --issue");
    }
    const goal = await attachTo(cli, words, { attach });
    const given = { name: team, repo, trust, options: teamOptionsOf(command) };
    const options = await withStartingCommands(cli, given);
    const input = { name: team, goal, issue, repo, base, includeChanges, draft, options };
    await follow(team, async () => {
      const run = (): Promise<OutputOf<'team.run'>> => cli.call('team.run', input);
      const started = await withTrust(cli, { repo, trust }, run);
      // The team is at work by now, and must be followed whatever becomes of this.
      if (remember) {
        await rememberTeam(cli, team).catch((error: unknown) => cli.warn(messageOf(error)));
      }
      return started;
    });
  });

  withTeamOptions(
    commandInTeam(program, 'resume', 'go on with a team, with its stored options or new ones')
      .argument('[message]', 'for the lead')
      .addOption(attachOption)
      .option('--repo <dir>', "must be the team's")
      .option('--base <ref>', "must be the team's")
      .option('--include-changes', 'has no effect once a team has started')
      .addOption(trustOption),
  ).action(async (words, { team, repo, base, includeChanges, trust, attach }, command) => {
    await refuseNewOrigin(cli, { team, repo, base });
    if (includeChanges) cli.warn('--include-changes has no effect once a team has started.');
    const message = await attachTo(cli, words, { team, attach });
    const input = { team, message, options: teamOptionsOf(command) };
    // This very command may have started the host's server, which resumes what was interrupted.
    if (
      cli.host !== undefined &&
      message === undefined &&
      Object.keys(input.options).length === 0
    ) {
      const { state } = await cli.call('team.summary', { team });
      if (state === 'running') {
        cli.warn(`${team} is running already, so this only follows it: Ctrl-C leaves it running.`);
        return (await import('../run/follow')).joinRun(cli, team);
      }
    }
    await follow(team, () => withTrust(cli, { team, trust }, () => cli.call('team.resume', input)));
  });

  commandInTeam(
    program,
    'follow',
    'follow a run that is under way; Ctrl-C leaves it running',
  ).action(async ({ team }) => (await import('../run/follow')).joinRun(cli, team));

  program
    .command('demo')
    .description('watch a team build a small project; the model is scripted, so no key is needed')
    .option('--pace <n>', 'how slowly it streams (default: 1 at a terminal, else 0)', pace)
    .action(async (options) => {
      const input = { pace: options.pace ?? (cli.interactive ? 1 : 0) };
      await follow(undefined, () => cli.call('team.demo', input));
    });
}
