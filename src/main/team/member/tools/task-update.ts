import { z } from 'zod';
import { KumikiError } from '../../../../shared/errors';
import { openBlockers } from '../../../../shared/graph';
import { LEAD } from '../../../../shared/names';
import { descriptionSchema, subjectSchema, type Task } from '../../../../shared/task';
import { type CallContext, type TeamTool, teamTool } from '../../../engines/engine';
import { taskRefs } from '../../tasks/board';
import { completeTask } from '../../landing/land';
import type { Run } from '../../run/run';
import { describeTask } from './describe';
import { idInput } from './tasks';
import { released } from '../../tasks/attempt';
import { agentRules, updated } from '../../tasks/editor';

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
  note: descriptionSchema.optional().describe('What those who build on this task need to know.'),
  meant: z
    .array(z.string())
    .optional()
    .describe('With "completed": paths that came back as left over, and are meant to land.'),
});
type Input = z.output<typeof input>;

export const taskUpdate = (run: Run, caller: string): TeamTool =>
  teamTool({
    name: 'TaskUpdate',
    description:
      'Changes a task. Completing one commits your worktree, merges it with the team branch, runs the check and lands it; a conflict or a failed check comes back as an error, and the task stays yours. Only its owner can complete a task.',
    input,
    readOnly: false,
    async run(change, call) {
      run.loopGuard.reset(caller);
      if (change.status === 'deleted') return remove(run, caller, change.taskId);
      const before = await run.store.tasks.get(change.taskId);
      if (change.status === 'completed') return complete(run, caller, before, change, call);
      await edit(run, caller, change);
      if (change.status === 'in_progress' && caller !== LEAD) {
        await start(run, caller, change.taskId);
      }
      const task = await run.store.tasks.get(change.taskId);
      const waits = change.status === 'in_progress' && task.status === 'pending';
      return `Updated: ${describeTask(run, task)}${waits ? '\nIt starts by itself once it is ready and a teammate is idle.' : ''}`;
    },
  });

/** A teammate that gives its own task away must not be interrupted for it. */
async function mayLose(
  run: Run,
  caller: string,
  id: string,
  loses: boolean,
  act: () => Promise<unknown>,
): Promise<void> {
  const assignment = run.members.get(caller)?.assignment;
  await (loses && assignment?.toldTaskId === id ? assignment.giveUp(act) : act());
}

async function remove(run: Run, caller: string, id: string): Promise<string> {
  await mayLose(run, caller, id, true, () => run.store.tasks.delete(id));
  run.record(id, caller, 'deleted it');
  return `Deleted task #${id}. Its branch, if it has one, is kept.`;
}

async function edit(run: Run, caller: string, change: Input): Promise<void> {
  const { taskId, status, addBlockedBy = [], removeBlockedBy = [], ...fields } = change;
  const update = { ...fields, status: status === 'pending' ? status : undefined };
  const apply = (task: Task): Task => ({
    ...updated(task, update, agentRules(run.config, caller)),
    blockedBy: [...task.blockedBy, ...addBlockedBy].filter((id) => !removeBlockedBy.includes(id)),
  });

  const before = await run.store.tasks.get(taskId);
  const releases = apply(before).status !== before.status;
  if (status === 'in_progress' && caller !== LEAD && before.owner && before.owner !== caller) {
    throw new KumikiError('refused', `#${taskId} is ${before.owner}’s.`);
  }
  await mayLose(run, caller, taskId, releases, () => run.store.tasks.update(taskId, apply));
  run.record(taskId, caller, releases ? 'released it' : 'edited it');
}

/** Lets a teammate take a task before the scheduler offers it, by the scheduler's rules. */
async function start(run: Run, caller: string, id: string): Promise<void> {
  const [member, live] = [run.member(caller), run.members.get(caller)];
  if (!member || !live) return;
  await live.assignment.settle();
  const running = live.assignment.toldTask ?? run.board.runningFor(caller)[0];
  if (running && running.id !== id) {
    throw new KumikiError('refused', `You have #${running.id} in progress: complete it first.`);
  }
  if (!running && !(await run.scheduler.claim(member, id))) {
    const blockers = openBlockers(await run.store.tasks.get(id), run.board.tasks);
    const why =
      blockers.length > 0 ? `is blocked by ${taskRefs(blockers)}` : 'cannot be started by you now';
    throw new KumikiError(
      'refused',
      `#${id} ${why}. End your turn: tasks are sent to you when they are ready, and what you have changed goes with you.`,
    );
  }
  await live.assignment.takeUp();
  if (live.assignment.toldTaskId !== id) {
    throw new KumikiError(
      'refused',
      `#${id} cannot be started yet: end your turn, and it will be sent to you.`,
    );
  }
}

async function complete(
  run: Run,
  caller: string,
  task: Task,
  change: Input,
  { signal, onOutput }: CallContext,
): Promise<string> {
  const { id } = task;
  if (task.owner !== caller) {
    const whose = task.owner ? `${task.owner}’s` : 'not assigned yet';
    throw new KumikiError('refused', `Only its owner can complete a task, and #${id} is ${whose}.`);
  }
  if (task.status === 'completed') return `Task #${id} is completed.`;
  const { taskId, status, note, owner, meant, ...rest } = change;
  if (Object.keys(rest).length > 0) await edit(run, caller, { taskId, ...rest });
  await start(run, caller, id);
  const outcome = await completeTask(run, { taskId, by: caller, note, meant, signal, onOutput });
  await run.members.get(caller)?.assignment.settle();
  return outcome;
}
