import type { Command } from '@commander-js/extra-typings';
import type { Task } from '../../../shared/task';
import type { Cli } from '../cli';
import { commandOnTeam } from '../options';
import { asTeamWork } from '../trust';
import { showTask, taskTitle } from '../show/tasks';
import { trustOption } from '../team-options';
import { commandLine, lines, printable } from '../text';

const PAUSES = [
  { verb: 'pause', paused: true, description: 'hold the team before its next model calls' },
  { verb: 'unpause', paused: false, description: 'let a paused team go on' },
];

const resumeLine = (team: string): string => commandLine('resume', '--team', printable(team));

export function steeringCommands(group: Command, cli: Cli): void {
  /** A merge that could not land by itself is a task like any other, and needs a run. */
  async function printMergeTask(team: string, task: Task): Promise<void> {
    const when = (await cli.isRunning(team)) ? '.' : `, once you run: ${resumeLine(team)}`;
    cli.print(task, (shown) =>
      shown.status === 'completed'
        ? `Landed ${taskTitle(shown)}`
        : lines(showTask(shown), '', `A teammate will take it${when}`),
    );
  }

  for (const { verb, paused, description } of PAUSES) {
    commandOnTeam(group, verb, description).action(async (team) => {
      await cli.call('team.pause', { team, paused });
      const outcome = (await cli.isRunning(team))
        ? `${paused ? 'is paused' : 'goes on'}.`
        : `is not running. This starts it, unpaused: ${resumeLine(team)}`;
      cli.print({ team, paused }, (shown) => `${shown.team} ${outcome}`);
    });
  }

  commandOnTeam(group, 'stop', 'end the run; it can be resumed').action(async (team) => {
    const outcome = (await cli.isRunning(team)) ? 'Stopped.' : 'It was not running.';
    await cli.call('team.stop', { team });
    cli.print({ team }, () => `${outcome} Go on with: ${resumeLine(team)}`);
  });

  commandOnTeam(group, 'merge-base', "land the base branch's new commits on the team branch")
    .addOption(trustOption)
    .action(async (team, { trust }) => {
      const task = await asTeamWork(cli, { team, trust }, () =>
        cli.call('team.mergeBase', { team }),
      );
      await printMergeTask(team, task);
    });

  commandOnTeam(
    group,
    'hand-over',
    'have a teammate merge a conflicting branch into the team branch',
  )
    .argument('<ref>', 'the branch or commit')
    .option('--owner <name>', 'the teammate')
    .action(async (team, ref, { owner }) => {
      await printMergeTask(team, await cli.call('team.handOver', { team, ref, owner }));
    });
}
