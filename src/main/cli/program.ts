import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { description, version } from '../../../package.json';
import type { Cli } from './cli';
import { doctorCommand } from './commands/doctor';
import { mailCommands } from './commands/mail';
import { memberCommands } from './commands/member';
import { mergeCommand } from './commands/merge';
import { openCommand } from './commands/open';
import { repoCommands } from './commands/repo';
import { requestCommands } from './commands/request';
import { reviewCommands } from './commands/review';
import { runCommands } from './commands/run';
import { taskCommands } from './commands/task';
import { teamCommands } from './commands/team';
import { worktreeCommands } from './commands/worktree';
import { printable } from './text';

const groups = [
  runCommands,
  teamCommands,
  taskCommands,
  memberCommands,
  mailCommands,
  requestCommands,
  repoCommands,
  worktreeCommands,
  reviewCommands,
  mergeCommand,
  doctorCommand,
];

function addJsonOption(command: CommandUnknownOpts): void {
  if (command.commands.length === 0) command.option('--json', 'print one JSON value');
  command.commands.forEach(addJsonOption);
}

export function createProgram(cli: Cli): Command {
  const program: Command = new Command('kumiki')
    .description(`${description}. Alone, or with a folder, it opens the window.`)
    .usage('[folder] | <command> [options]')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .hook('preAction', (_program, command) => {
      cli.json = command.getOptionValue('json') === true;
    });
  for (const register of groups) register(program, cli);
  addJsonOption(program);
  openCommand(program, cli);
  return program;
}
