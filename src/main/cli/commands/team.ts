import type { Command } from '@commander-js/extra-typings';
import type { OutputOf } from '../../../shared/contract';
import type { TeamView } from '../../../shared/views';
import type { Cli } from '../cli';
import { commandInRepo, commandOnTeam } from '../options';
import { showCreated, showTeam, showTeams } from '../show/teams';
import { showKept } from '../show/worktrees';
import { commandsOfTeam, rememberTeam, withStartingCommands } from '../project-commands';
import {
  baseOption,
  clearOption,
  includeChangesOption,
  rememberOption,
  teamOptionsOf,
  trustOption,
  withTeamOptions,
} from '../team-options';
import { lines } from '../text';
import { withTrust } from '../trust';
import { steeringCommands } from './team-steering';

export function teamCommands(program: Command, cli: Cli): void {
  const group = program.command('team').description('make, see and steer teams');

  async function printCreated({ team, warnings }: OutputOf<'team.create'>): Promise<void> {
    for (const warning of warnings) cli.warn(warning);
    await printTeam(team, showCreated);
  }

  async function printTeam(team: string, show: typeof showTeam): Promise<TeamView> {
    const view = await cli.call('team.show', { team });
    // Its repository may have gone, which is no reason to show nothing.
    const merged = await cli.call('team.merged', { team }).catch(() => undefined);
    cli.print({ ...view, merged, commands: await commandsOfTeam(cli, view) }, show);
    return view;
  }

  withTeamOptions(
    commandInRepo(group, 'create', 'make a team without running it, for a graph that you draw')
      .argument('<name>', 'its name')
      .addOption(baseOption)
      .addOption(includeChangesOption)
      .option('--no-lead', 'you direct it, and no model call goes to a lead')
      .addOption(rememberOption)
      .addOption(trustOption),
  ).action(async (name, { repo, base, includeChanges, lead, trust, remember }, command) => {
    const given = { name, repo, trust, options: teamOptionsOf(command) };
    const options = await withStartingCommands(cli, given);
    const made = await withTrust(cli, { repo, trust }, () =>
      cli.call('team.create', { name, repo, base, includeChanges, lead, options }),
    );
    if (remember) await rememberTeam(cli, made.team);
    await printCreated(made);
  });

  group
    .command('list')
    .description("list Kumiki's teams and Claude Code's")
    .action(async () => cli.print(await cli.call('team.list', {}), showTeams));

  commandOnTeam(group, 'show', 'print a team: its options, members, tokens and cost').action(
    async (team) => {
      const view = await printTeam(team, showTeam);
      cli.warnOfDamage(view.damaged);
    },
  );

  withTeamOptions(
    commandOnTeam(group, 'set', "change a team's options, also while it runs")
      .addOption(clearOption)
      .addOption(rememberOption)
      .addOption(trustOption),
  ).action(async (team, { clear, trust, remember }, command) => {
    const input = { team, options: teamOptionsOf(command), clear };
    await withTrust(cli, { team, trust }, () => cli.call('team.configure', input));
    if (remember) await rememberTeam(cli, team);
    await printTeam(team, showTeam);
  });

  steeringCommands(group, cli);

  commandOnTeam(group, 'delete', 'delete a team; unmerged work is kept').action(async (team) => {
    const { kept, reasons } = await cli.call('team.delete', { team });
    cli.print({ team, kept, reasons }, (shown) =>
      lines(`Deleted ${shown.team}.`, showKept(shown.reasons)),
    );
  });

  group
    .command('continue')
    .description("copy a Claude Code team's unfinished tasks and teammates into a new team")
    .argument('<team>', 'the Claude Code team')
    .option('--name <name>', 'of the new team (default: the same)')
    .option('--repo <dir>', "the repository (default: its lead's folder)")
    .action(async (team, { name, repo }) => {
      await printCreated(await cli.call('team.continue', { team, name, repo }));
    });

  commandOnTeam(group, 'forget', 'drop what Kumiki kept of a Claude Code team').action(
    async (team) => {
      await cli.call('team.forget', { team });
      cli.print({ team }, (shown) => `Forgot ${shown.team}.`);
    },
  );
}
