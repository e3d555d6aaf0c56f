import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { description, version } from '../../../package.json';
import type { Cli } from './cli';
import { doctorCommand } from './commands/doctor';
import { fetchCommand } from './commands/git/fetch';
import { mailCommands } from './commands/mail';
import { memberCommands } from './commands/member';
import { mergeCommand } from './commands/git/merge';
import { notesCommands } from './commands/notes';
import { openCommand } from './commands/open';
import { repoCommands } from './commands/repo';
import { requestCommands } from './commands/request';
import { reviewCommands } from './commands/git/review';
import { runCommands } from './commands/run';
import { taskCommands } from './commands/tasks/task';
import { teamCommands } from './commands/team';
import { worktreeCommands } from './commands/git/worktree';
import { hostCommands } from './hosts/commands';
import { printable, setHostOfCommandLines } from './text';
import { pullRequestCommands } from './commands/git/pull-request';

const groups = [
  runCommands,
  teamCommands,
  taskCommands,
  memberCommands,
  mailCommands,
  notesCommands,
  requestCommands,
  repoCommands,
  worktreeCommands,
  reviewCommands,
  fetchCommand,
  mergeCommand,
  pullRequestCommands,
  doctorCommand,
];

const JSON_OPTION = ['--json', 'print one JSON value'] as const;
const HOST_OPTION = ['--host <name>', 'do it on that host, whose paths all paths are'] as const;

function addToLeaves(command: CommandUnknownOpts, [flags, text]: readonly [string, string]): void {
  if (command.commands.length === 0) command.option(flags, text);
  for (const child of command.commands) addToLeaves(child, [flags, text]);
}

/** `--host` may stand before the command, or after it. */
function takeHost(cli: Cli, program: CommandUnknownOpts, command: CommandUnknownOpts): void {
  const host = command.getOptionValue('host') ?? program.getOptionValue('host');
  if (typeof host !== 'string') return;
  if (command === program) command.error('error: the window shows every host: leave out --host');
  if (!command.options.some(({ long }) => long === '--host')) {
    command.error('error: this command acts on this machine: leave out --host');
  }
  // A worktree's own folder says whose it is.
  const namesWorktree = command.registeredArguments.some((one) => one.name() === 'path');
  if (command.getOptionValueSource('repo') === 'default' && !namesWorktree) {
    command.error('error: with --host, name the repository there with --repo');
  }
  cli.host = host;
  setHostOfCommandLines(host);
}

export function createProgram(cli: Cli): Command {
  const program: Command = new Command('kumiki')
    .description(`${description}. Alone, or with a folder, it opens the window.`)
    .usage('[folder] | <command> [options]')
    .option(...HOST_OPTION)
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .hook('preAction', (_program, command) => {
      cli.json = command.getOptionValue('json') === true;
      takeHost(cli, program, command);
      const repo = command.getOptionValue('repo');
      if (typeof repo === 'string') command.setOptionValue('repo', cli.path(repo));
    });
  for (const register of groups) register(program, cli);
  addToLeaves(program, HOST_OPTION);
  hostCommands(program, cli);
  addToLeaves(program, JSON_OPTION);
  openCommand(program, cli);
  return program;
}
