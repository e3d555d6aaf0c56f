/** A team's setup and check: those that it starts with, runs, and leaves to later teams. */
import { type Commands, commandsInEffect, defaultCommand } from '../../shared/project/commands';
import type { OutputOf } from '../../shared/contract';
import { sameName } from '../../shared/names';
import { SANDBOX_OFF } from '../../shared/project/sandbox';
import type { OptionChanges } from '../../shared/team';
import { projectPath, type TeamView } from '../../shared/views';
import { can } from '../../shared/capabilities';
import { quoteIfNeeded } from '../lib/quote';
import type { Cli } from './cli';
import { indent, oneLine, printable } from './text';

const KINDS = ['setup', 'check'] as const;

interface NewTeam {
  name: string;
  repo: string;
  options: OptionChanges;
  trust?: boolean;
}

async function hasSandbox(
  cli: Cli,
  { mode }: OptionChanges,
  { trust }: OutputOf<'repo.inspect'>,
): Promise<boolean> {
  if ((mode ?? (await cli.call('settings.read', {})).mode) === 'bypassPermissions') return false;
  if (trust.items.some(({ kind, text }) => kind === 'sandbox' && text === SANDBOX_OFF)) {
    return false;
  }
  return (await cli.call('app.info', {})).sandbox.available;
}

/** A manifest's scripts are the repository's code, which without a sandbox would run as the user. */
async function agreesTo(cli: Cli, proposed: Commands): Promise<boolean> {
  const entries = Object.entries(proposed);
  if (cli.interactive) {
    const list = entries.map(([kind, command]) => `${kind}: ${oneLine(printable(command))}`);
    process.stderr.write('There is no sandbox, so these proposed commands would run as you:\n');
    process.stderr.write(`${indent(list.join('\n'))}\n`);
    return cli.confirm('Use them?');
  }
  const flags = entries.map(([kind, command]) => `--${kind} ${quoteIfNeeded(command)}`);
  cli.warn(
    `There is no sandbox, so the proposed commands are not used. To agree to them, pass --trust, or: ${flags.join(' ')}`,
  );
  return false;
}

/** The options, with the commands that are kept for the repository or that its manifest suggests. */
export async function withStartingCommands(cli: Cli, team: NewTeam): Promise<OptionChanges> {
  const { name, repo, options, trust } = team;
  const open = KINDS.filter((kind) => options[kind] === undefined);
  if (open.length === 0) return options;
  // One that was made earlier, and still waits for its goal, has had this choice.
  const teams = await cli.call('team.list', {});
  if (teams.some((one) => can(one).control && sameName(one.name, name))) return options;

  const found = await cli.call('repo.inspect', { repo });
  const from = { remembered: {} as Commands, proposed: {} as Commands };
  for (const kind of open) {
    const { command, source } = defaultCommand(kind, found) ?? {};
    // The repository's own are left to its settings, where trust governs them.
    if (source && source !== 'configured') from[source][kind] = command;
  }
  const mayRun =
    Object.keys(from.proposed).length === 0 ||
    trust === true ||
    (await hasSandbox(cli, options, found)) ||
    (await agreesTo(cli, from.proposed));
  return { ...options, ...from.remembered, ...(mayRun && from.proposed) };
}

/** What a team runs, or would run if it were started now. Undefined if that cannot be told. */
export async function commandsOfTeam(cli: Cli, view: TeamView): Promise<Commands | undefined> {
  const repo = projectPath(view);
  if (repo === undefined || !view.options) return undefined;
  if (view.runner) return commandsInEffect(view.projectCommands, view.options);
  const found = await cli.call('repo.inspect', { repo }).catch(() => undefined);
  const isLeftOut = !found?.trust.trusted && view.options.ignoreUntrusted;
  return found && commandsInEffect(isLeftOut ? {} : found.configured, view.options);
}

/** Keeps the team's own setup, check and grants for the later teams of its repository. */
export async function rememberTeam(cli: Cli, team: string): Promise<void> {
  const view = await cli.call('team.show', { team });
  const { setup, check, grants } = view.options ?? {};
  await cli.call('repo.remember', { repo: projectPath(view) ?? '', setup, check, grants });
}
