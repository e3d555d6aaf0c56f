import { type Command, Option } from '@commander-js/extra-typings';
import type { TaskEdit } from '../../../../shared/contract/tasks';
import type { Cli } from '../../cli';
import { asTeamWork } from '../../trust';
import { commandInTeam, taskId, taskIds } from '../../options';
import { showTask, showTasks, taskTitle } from '../../show/tasks';
import { trustOption } from '../../team-options';
import { taskFileCommands } from './task-files';
import { taskRevertCommand } from './task-revert';
import { attachOption, attachTo } from '../../attach';

const EDGES = [
  { op: 'link', description: 'make a task wait for others', done: 'Linked' },
  { op: 'unlink', description: 'let a task stop waiting for others', done: 'Unlinked' },
] as const;

/** An empty value clears the field. */
const orCleared = (text: string | undefined): string | null | undefined =>
  text === '' ? null : text;

export function taskCommands(program: Command, cli: Cli): void {
  const group = program.command('task').description("see and edit a team's task graph");

  async function edit(team: string, edits: TaskEdit[], done: string): Promise<void> {
    const task = (await cli.call('task.edit', { team, edits })).tasks.at(-1);
    if (task) cli.print(task, (shown) => `${done} ${taskTitle(shown)}`);
  }

  commandInTeam(group, 'add', 'add a task')
    .argument('<subject>', 'what to do, in one line')
    .option('--description <text>', 'the details, in Markdown')
    .option('--blocked-by <ids>', 'the tasks that it waits for, such as 1,2', taskIds)
    .option('--owner <name>', 'the only teammate that may take it')
    .option('--active-form <text>', 'shown while it runs, such as "Writing the parser"')
    .addOption(attachOption)
    .action(async (subject, options) => {
      const { team, blockedBy, owner, activeForm } = options;
      const description = await attachTo(cli, options.description, options);
      const fields = { subject, description, blockedBy, owner, activeForm };
      await edit(team, [{ op: 'create', ...fields }], 'Added');
    });

  commandInTeam(group, 'list', 'list the tasks').action(async ({ team }) => {
    cli.print(await cli.call('task.list', { team }), showTasks);
    cli.warnOfDamage(await cli.call('team.damaged', { team }));
  });

  commandInTeam(group, 'show', 'print one task')
    .argument('<id>', 'the task', taskId)
    .action(async (id, { team }) => cli.print(await cli.call('task.get', { team, id }), showTask));

  commandInTeam(group, 'claim', 'take the lowest-numbered ready task')
    .requiredOption('--as <name>', 'the new owner; any name')
    .action(async ({ team, as }) => {
      cli.print(await cli.call('task.claim', { team, as }), (task) => `Claimed ${taskTitle(task)}`);
    });

  for (const { op, description, done } of EDGES) {
    commandInTeam(group, op, description)
      .argument('<id>', 'the task that waits', taskId)
      .requiredOption('--after <ids>', 'the blockers, such as 1 or 1,2', taskIds)
      .action(async (id, { team, after }, command) => {
        if (after.length === 0) command.error('error: --after needs a task, such as --after 1.');
        const edits = after.map((blocker) => ({ op, id, after: blocker }));
        await edit(team, edits, done);
      });
  }

  commandInTeam(group, 'edit', 'change a task; "" clears a field')
    .argument('<id>', 'the task', taskId)
    .option('--subject <text>', 'what to do, in one line')
    .option('--description <text>', 'the details, in Markdown')
    .option('--owner <name>', 'the only teammate that may take it')
    .option('--active-form <text>', 'shown while it runs')
    .option('--note <text>', 'handed to its dependents')
    .addOption(attachOption)
    .option('--review', 'review it before it lands')
    .option('--no-review', 'land it without review')
    .addOption(
      new Option('--status <status>', 'release or reopen it').choices(['pending'] as const),
    )
    .action(async (id, options, command) => {
      const { team, subject, review, status, attach } = options;
      const text =
        options.description ?? (attach && (await cli.call('task.get', { team, id })).description);
      const description = await attachTo(cli, text, options);
      const changes = {
        subject,
        description,
        review,
        status,
        owner: orCleared(options.owner),
        activeForm: orCleared(options.activeForm),
        note: orCleared(options.note),
      };
      if (Object.values(changes).every((change) => change === undefined)) {
        command.error('error: say what to change, such as --subject or --owner.');
      }
      await edit(team, [{ op: 'update', id, ...changes }], 'Changed');
    });

  commandInTeam(group, 'done', 'land a task on the team branch, through the check')
    .argument('<id>', 'the task', taskId)
    .option('--note <text>', 'handed to its dependents')
    .option('-m, --message <text>', 'the message of its commit')
    .addOption(trustOption)
    .action(async (id, { team, note, message, trust }) => {
      const task = await asTeamWork(cli, { team, trust }, () =>
        cli.call('task.done', { team, id, note, commitMessage: message }),
      );
      cli.print(task, (shown) => `Completed ${taskTitle(shown)}`);
    });

  commandInTeam(group, 'delete', 'delete a task and its edges; its branch stays')
    .argument('<id>', 'the task', taskId)
    .action((id, { team }) => edit(team, [{ op: 'delete', id }], 'Deleted'));

  taskRevertCommand(group, cli);
  taskFileCommands(group, cli);
}
