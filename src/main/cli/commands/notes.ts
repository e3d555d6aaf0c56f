import type { Command } from '@commander-js/extra-typings';
import type { TeamNotes } from '../../../shared/contract/notes';
import type { Cli } from '../cli';
import { commandInTeam } from '../options';
import { readFileOrInput } from './tasks/task-files';

const show = ({ text }: TeamNotes): string => text || 'The team has no notes.';

export function notesCommands(program: Command, cli: Cli): void {
  const group = program.command('notes').description('read and edit what every member should know');

  commandInTeam(group, 'show', 'print the notes').action(async ({ team }) => {
    cli.print(await cli.call('notes.read', { team }), show);
  });

  commandInTeam(group, 'add', 'add a line')
    .argument('<text>', 'the note')
    .action(async (note, { team }) => {
      const { text: base } = await cli.call('notes.read', { team });
      cli.print(await cli.call('notes.write', { team, base, text: `${base}\n- ${note}` }), show);
    });

  commandInTeam(group, 'set', 'replace the notes')
    .argument('<file>', 'the file, or - for standard input')
    .action(async (file, { team }) => {
      cli.print(await cli.call('notes.write', { team, text: await readFileOrInput(file) }), show);
    });

  commandInTeam(group, 'keep', "have the repository's later teams start with them, as they are now")
    .option('--off', 'have them start with none')
    .action(async ({ team, off }) => {
      cli.print(await cli.call('notes.keep', { team, keep: !off }), ({ kept }) =>
        kept ? `New teams start with:\n${kept}` : 'New teams start with no notes.',
      );
    });
}
