import { z } from 'zod';
import { LEAD } from '../../../../shared/names';
import { descriptionSchema, progressOf, subjectSchema } from '../../../../shared/task';
import { type TeamTool, teamTool } from '../../../engines/engine';
import { paragraphs } from '../../../lib/text';
import { taskRefs } from '../../tasks/board';
import { describeTask } from './describe';
import { agentRules, ownerNamed } from '../../tasks/editor';
import type { ActivityLog } from '../../activity-log';
import type { LiveConfig } from '../../live-config';
import type { TaskStore } from '../../../store/tasks/store';

/** Models write 3, "3" and "#3". */
export const idInput = z
  .union([z.string(), z.number()])
  .transform((id) => String(id).replace(/^#/, ''));

export const taskCreate = (
  caller: string,
  tasks: TaskStore,
  config: LiveConfig,
  activity: ActivityLog,
): TeamTool =>
  teamTool({
    name: 'TaskCreate',
    description:
      'Adds a task to the team’s graph. It is given to an idle teammate once every blocker is completed, and starts from their code. Ids count up from 1, in the order of creation.',
    input: z.object({
      subject: subjectSchema.describe('A short title in the imperative: "Add the order routes".'),
      description: descriptionSchema
        .default('')
        .describe(
          'All that its owner needs: what to build, in which files, and how to tell that it is done.',
        ),
      activeForm: subjectSchema
        .optional()
        .describe('Shown while it runs: "Adding the order routes".'),
      blockedBy: z.array(idInput).optional().describe('Ids of existing tasks whose work it needs.'),
      owner: z.string().optional().describe('The one teammate who may take it. Usually left out.'),
    }),
    readOnly: false,
    async run({ owner, ...draft }, { key }) {
      let task = [...tasks.current.values()].find((one) => progressOf(one).createKey === key);
      if (!task) {
        task = await tasks.create(
          { ...draft, owner: ownerNamed(owner, agentRules(config.current, caller)) },
          { createdBy: caller, createKey: key, held: caller === LEAD || undefined },
        );
        activity.record(task.id, caller, 'created it');
      }
      return `Created task #${task.id}: ${task.subject}`;
    },
  });

export const taskList = (tasks: TaskStore): TeamTool =>
  teamTool({
    name: 'TaskList',
    description: 'Lists every task with its status, owner and unfinished blockers.',
    input: z.object({}),
    readOnly: true,
    async run() {
      const all = await tasks.list();
      const damaged = tasks.damaged.map(({ path }) => `Cannot be read: ${path}`);
      return (
        [...all.map((task) => describeTask(task, tasks.current)), ...damaged].join('\n') ||
        'There are no tasks.'
      );
    },
  });

export const taskGet = (tasks: TaskStore): TeamTool =>
  teamTool({
    name: 'TaskGet',
    description:
      'Shows one task in full: its description, its edges and, once completed, its note.',
    input: z.object({ taskId: idInput }),
    readOnly: true,
    async run({ taskId }) {
      const task = await tasks.get(taskId);
      const { note, landing, stat } = progressOf(task);
      return paragraphs(
        describeTask(task, tasks.current),
        task.description,
        task.blockedBy.length > 0 && `Builds on: ${taskRefs(task.blockedBy)}`,
        task.blocks.length > 0 && `Blocks: ${taskRefs(task.blocks)}`,
        note && `Note: ${note}`,
        landing &&
          stat &&
          `Landed as ${landing.from.slice(0, 12)}..${landing.to.slice(0, 12)}: ${stat.files} files, +${stat.added} -${stat.removed}`,
      );
    },
  });
