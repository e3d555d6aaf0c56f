import { z } from 'zod';
import { KumikiError } from '../../../../shared/errors';
import { LEAD } from '../../../../shared/names';
import {
  commitMessageSchema,
  descriptionSchema,
  progressOf,
  subjectSchema,
  type Task,
} from '../../../../shared/task';
import { type TeamTool, teamTool, type CallContext } from '../../../engines/engine';
import { isBlank } from '../../../lib/text';
import { describeTask } from './describe';
import { idInput } from './tasks';
import { agentRules, handOverText, updated } from '../../tasks/editor';
import type { ActivityLog } from '../../activity-log';
import type { LiveConfig } from '../../live-config';
import type { TaskStore } from '../../../store/tasks/store';
import type { LiveMember } from '../member';
import type { Completion } from '../../landing/completion';

const input = z.object({
  taskId: idInput,
  status: z
    .enum(['pending', 'in_progress', 'completed', 'deleted'])
    .optional()
    .describe('"completed" lands your task. "pending" gives a task back, with its work kept.'),
  owner: z.string().nullable().optional().describe('A teammate’s name; empty for anyone.'),
  subject: subjectSchema.optional(),
  description: descriptionSchema.optional(),
  addBlockedBy: z.array(idInput).optional(),
  removeBlockedBy: z.array(idInput).optional(),
  note: descriptionSchema
    .optional()
    .describe(
      'Your report: what the lead, the user and those who build on this task need to know.',
    ),
  commitMessage: commitMessageSchema
    .optional()
    .describe('With "completed": the message of the one commit that the task lands as.'),
  meant: z
    .array(z.string())
    .optional()
    .describe('With "completed": paths that came back as left over, and are meant to land.'),
});
type Input = z.output<typeof input>;

/** The lead gets one for every task, and the whole note when the team is idle. */
const REPORT_CHARACTERS = 500;

function reportOn(id: string, note = ''): string {
  if (isBlank(note)) return `Completed #${id}.`;
  const isLong = note.length > REPORT_CHARACTERS;
  return `Completed #${id}: ${isLong ? `${note.slice(0, REPORT_CHARACTERS).toWellFormed()}…` : note}`;
}

export function taskUpdate(
  member: LiveMember,
  tasks: TaskStore,
  config: LiveConfig,
  activity: ActivityLog,
  land: (completion: Completion) => Promise<string>,
): TeamTool {
  const { name: caller, assignment } = member;

  /** A teammate that gives its own task away must not be interrupted for it. */
  const losing = (id: string, act: () => Promise<unknown>): Promise<unknown> =>
    assignment.toldTaskId === id ? assignment.giveUp(act) : act();

  async function edit(before: Task, change: Omit<Input, 'taskId'>): Promise<void> {
    const { id, owner } = before;
    const { status, addBlockedBy = [], removeBlockedBy = [], ...fields } = change;
    const update = { ...fields, status: status === 'pending' ? status : undefined };
    const apply = (task: Task): Task => ({
      ...updated(task, update, agentRules(config.current, caller)),
      blockedBy: [...task.blockedBy, ...addBlockedBy].filter(
        (one) => !removeBlockedBy.includes(one),
      ),
    });
    const releases = apply(before).status !== before.status;
    if (status === 'in_progress' && caller !== LEAD && owner && owner !== caller) {
      throw new KumikiError('refused', `#${id} is ${owner}’s.`);
    }
    const store = (): Promise<Task> => tasks.update(id, apply);
    await (releases ? losing(id, store) : store());
    activity.record(id, caller, releases ? handOverText(before, apply(before)) : 'edited it');
  }

  async function complete(
    task: Task,
    change: Input,
    { signal, onOutput, endTurn }: CallContext,
  ): Promise<string> {
    const { id } = task;
    if (task.owner !== caller) {
      const whose = task.owner ? `${task.owner}’s` : 'not assigned yet';
      throw new KumikiError(
        'refused',
        `Only its owner can complete a task, and #${id} is ${whose}.`,
      );
    }
    if (task.status === 'completed') {
      if ((assignment.toldTaskId ?? id) === id) endTurn?.(reportOn(id, progressOf(task).note));
      return `Task #${id} is completed.`;
    }
    const { taskId, status, note, commitMessage, owner, meant, ...rest } = change;
    if (Object.keys(rest).length > 0) await edit(task, rest);
    await assignment.start(id);
    const outcome = await land({
      taskId,
      by: caller,
      note,
      commitMessage,
      meant,
      signal,
      onOutput,
    });
    await assignment.settle();
    endTurn?.(reportOn(id, note));
    return outcome;
  }

  return teamTool({
    name: 'TaskUpdate',
    description:
      'Changes a task. Completing one commits your worktree, merges it with the team branch, runs the check and lands it. That ends your turn, so make it your last call. A conflict or a failed check comes back as an error, and the task stays yours. Only its owner can complete a task.',
    input,
    readOnly: false,
    async run(change, call) {
      const { taskId: id, status } = change;
      if (status === 'deleted') {
        await losing(id, () => tasks.delete(id));
        activity.record(id, caller, 'deleted it');
        return `Deleted task #${id}. Its branch, if it has one, is kept.`;
      }
      const before = await tasks.get(id);
      if (status === 'completed') return complete(before, change, call);
      await edit(before, change);
      if (status === 'in_progress' && caller !== LEAD) await assignment.start(id);
      const task = await tasks.get(id);
      const waits = status === 'in_progress' && task.status === 'pending';
      return `Updated: ${describeTask(task, tasks.current)}${waits ? '\nIt starts by itself once it is ready and a teammate is idle.' : ''}`;
    },
  });
}
