import { randomUUID } from 'node:crypto';
import { openBlockers } from '../../../shared/graph';
import { LEAD } from '../../../shared/names';
import { requestTitle } from '../../../shared/request';
import { progressOf, type Task } from '../../../shared/task';
import type { StructuredMessage } from '../../../shared/structured-message';
import { askMailId } from '../requests/protocols';
import { HOOK_BLOCK_LIMIT, taskCompletedHooks, teammateIdleHooks } from '../landing/hooks';
import type { Run } from '../run/run';
import type { LiveMember } from './member';
import { released } from '../tasks/attempt';

// What happens between the end of a turn and idleness. Each reminder has a fixed id, so the
// transcript says whether it has been given, also to a process that takes over after a crash.

/** Sends the member back to work, or tells the lead that it is idle. */
export async function windDown(run: Run, member: LiveMember, signal: AbortSignal): Promise<void> {
  if ((await remindOfRequests(run, member)) || member.name === LEAD) return;
  await putAsideIfBlocked(run, member);
  const task = member.assignment.toldTask;
  if (task && (await holdToTask(run, member, task, signal))) return;

  const hooks = await teammateIdleHooks(run, run.worktree(member.name), signal);
  if (await obey(run, member, 'TeammateIdle', hooks)) return;
  member.assignment.hookBlocks = 0;

  // One that has written to a peer is most likely waiting for the answer.
  const quiet = member.peerMessages.length > 0;
  await notifyLead(run, member, `idle:${member.name}:${member.turnId}`, {
    idleReason: 'available',
    result: member.lastText,
  });
  if (task && run.member(LEAD)) {
    await run.tell(
      LEAD,
      `${progressOf(task).assignment ?? task.id}:unfinished`,
      `${member.name} has ended its turn with task #${task.id} unfinished, although it was reminded. StructuredMessage it, give the task to another teammate, or delete it.`,
      { quiet },
    );
  }
}

/** The scheduler hands it back once its blockers have landed, with their code and notes. */
async function putAsideIfBlocked(run: Run, { name, assignment }: LiveMember): Promise<void> {
  const task = assignment.toldTask;
  if (!task || openBlockers(task, run.board.tasks).length === 0) return;
  await assignment.giveUp(() => run.store.tasks.update(task.id, (fresh) => released(fresh, name)));
  run.record(task.id, name, 'put it aside until its blockers land');
}

export async function notifyLead(
  run: Run,
  member: LiveMember,
  id: string,
  fields: Omit<StructuredMessage<'idle_notification'>, 'type'>,
): Promise<void> {
  const summary = member.peerMessages.splice(0).join('\n') || undefined;
  if (member.name === LEAD || !run.member(LEAD)) return;
  await run.post(member.name, LEAD, id, { type: 'idle_notification', ...fields, summary });
}

async function remindOfRequests(run: Run, member: LiveMember): Promise<boolean> {
  let reminded = false;
  for (const request of run.requests.pending) {
    const { id, target } = request;
    if (target !== member.name || !member.hasSeen(askMailId(id))) continue;
    if (member.hasSeen(`${id}:reminder`)) {
      await run.requests.escalate(id, `${target} did not answer, although it was reminded.`);
    } else {
      const text = `Reminder: request ${id} (${requestTitle(request)}) waits for your answer. Call Respond now, or it goes to the user.`;
      await run.tell(target, `${id}:reminder`, text);
      reminded = true;
    }
  }
  return reminded;
}

async function holdToTask(
  run: Run,
  member: LiveMember,
  task: Task,
  signal: AbortSignal,
): Promise<boolean> {
  const hooks = await taskCompletedHooks(run, run.worktree(member.name), task, signal);
  if (await obey(run, member, 'TaskCompleted', hooks)) return true;
  const id = `${progressOf(task).assignment ?? task.id}:reminder`;
  if (member.hasSeen(id)) return false;
  await run.tell(
    member.name,
    id,
    `Reminder: task #${task.id} is still in progress, and none of it has landed. If it is done, call TaskUpdate with status "completed". If not, go on; or say what stops you, and end your turn.`,
  );
  return true;
}

/** True if the hooks keep the member from going idle. */
async function obey(
  run: Run,
  member: LiveMember,
  event: string,
  result: { blocked?: string; stop?: string } | undefined,
): Promise<boolean> {
  if (result?.stop !== undefined) {
    member.stopAsFailed(`A ${event} hook stopped it: ${result.stop}`);
    return true;
  }
  if (!result?.blocked) return false;
  if (++member.assignment.hookBlocks > HOOK_BLOCK_LIMIT) {
    const text = `A ${event} hook has blocked ${member.name} ${HOOK_BLOCK_LIMIT} times in a row, so it goes idle anyway.`;
    run.notice({ level: 'warning', member: member.name, text, output: result.blocked });
    return false;
  }
  await run.tell(
    member.name,
    randomUUID(),
    `A ${event} hook says that you are not done:\n${result.blocked}`,
  );
  return true;
}
