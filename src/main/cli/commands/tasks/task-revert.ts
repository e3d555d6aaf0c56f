import { type Command, Option } from '@commander-js/extra-typings';
import type { Reach } from '../../../../shared/contract/take-back';
import { KumikiError } from '../../../../shared/errors';
import { branchSentences, fateOf } from '../../../../shared/take-back';
import type { Cli } from '../../cli';
import { commandInTeam, taskId } from '../../options';
import { trustOption } from '../../team-options';
import { asTeamWork } from '../../trust';
import { color, commandLine, indent, lines, oneLine, printableCopy } from '../../text';

function showReach(reach: Reach, done: boolean): string {
  const tasks = reach.affected.map((one) => {
    const waits = one.newBlockers.map((id) => `#${id}`).join(', ');
    return lines(
      `#${one.id} ${oneLine(one.subject)}: ${fateOf(one)}${waits && `, and now after ${waits}`}`,
      one.why !== undefined && color.dim(indent(oneLine(one.why))),
    );
  });
  return lines(indent(lines(...tasks)), ...branchSentences(reach, done));
}

export function taskRevertCommand(group: Command, cli: Cli): void {
  commandInTeam(group, 'revert', 'take a landed task back, with the tasks that need it')
    .argument('<id>', 'the task', taskId)
    .option('--reason <text>', 'what was wrong, for whoever does it again')
    .option('--delete', 'delete it and its dependents, rather than do them again')
    .option('-y, --yes', 'do not show the reach first')
    .addOption(
      new Option('--undo', 'bring back what was taken back').conflicts(['reason', 'delete']),
    )
    .addOption(trustOption)
    .action(async (id, { team, reason, delete: deletes, yes, undo, trust }) => {
      if (undo) {
        const result = await asTeamWork(cli, { team, trust }, () =>
          cli.call('task.undoRevert', { team, id }),
        );
        cli.print(result, ({ restored }) => `Brought back #${restored.join(', #')}.`);
        return;
      }
      const target = { team, id, delete: deletes };
      if (!yes) {
        const reach = printableCopy(await cli.call('task.previewRevert', target));
        cli.say(`Taking back #${id} would mean:\n${showReach(reach, false)}`);
        if (!(await cli.confirm('Take it back?'))) {
          throw new KumikiError('refused', 'Nothing was changed: pass --yes to take it back.');
        }
      }
      const reach = await asTeamWork(cli, { team, trust }, () =>
        cli.call('task.revert', { ...target, reason }),
      );
      const waits =
        reach.affected.some(({ isDeleted }) => !isDeleted) && !(await cli.isRunning(team));
      cli.print(reach, (shown) =>
        lines(
          `Took back #${id}:`,
          showReach(shown, true),
          waits && `Go on: ${commandLine('resume', '--team', team)}`,
          `Undo: ${commandLine('task', 'revert', id, '--undo', '--team', team)}`,
        ),
      );
    });
}
