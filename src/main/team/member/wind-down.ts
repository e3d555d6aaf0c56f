import { randomUUID } from 'node:crypto';
import { LEAD } from '../../../shared/names';
import { requestTitle } from '../../../shared/request';
import { progressOf, type Task } from '../../../shared/task';
import type { MemberLog } from '../../store/member-log';
import type { ActivityLog } from '../activity-log';
import type { Mailer } from '../mail/mailer';
import { askMailId } from '../requests/protocols';
import type { Requests } from '../requests/requests';
import type { Assignment } from './assignment';
import type { Reports } from './reports';
import type { StopState } from './stop-state';

/** A hook that blocks this often in a row will not be satisfied, and each round costs a call. */
const HOOK_BLOCK_LIMIT = 5;

type HookResult = { blocked?: string; stop?: string } | undefined;

interface Needs {
  reports: Reports;
  requests: Requests;
  mailer: Mailer;
  activity: ActivityLog;
  taskCompletedHooks: (task: Task, signal: AbortSignal) => Promise<HookResult>;
  idleHooks: (signal: AbortSignal) => Promise<HookResult>;
}

/**
 * What happens between the end of a turn and idleness. Each reminder has a fixed id, so the log
 * says whether it has been given, also to a process that takes over after a crash.
 */
export class WindDown {
  constructor(
    private readonly name: string,
    private readonly log: MemberLog,
    private readonly assignment: Assignment,
    private readonly stopState: StopState,
    private readonly needs: Needs,
  ) {}

  /** Sends the member back to work, or tells the lead that it is idle. */
  async run(signal: AbortSignal): Promise<void> {
    const { assignment, log, needs } = this;
    if ((await this.#remindOfRequests()) || this.name === LEAD) return;
    await assignment.putAsideIfBlocked();
    const task = assignment.toldTask;
    if (task && (await this.#holdToTask(task, signal))) return;
    if (await this.#obey('TeammateIdle', await needs.idleHooks(signal))) return;
    assignment.hookBlocks = 0;
    await needs.reports.idle(log.turnId, log.lastText, task);
  }

  /** Blocks as it completes the task count toward the same limit. There, gives the reason to stop it. */
  countLandingBlock(
    taskId: string,
    blocked?: { hook: string; reason: string },
  ): string | undefined {
    if (blocked && ++this.assignment.hookBlocks < HOOK_BLOCK_LIMIT) return undefined;
    this.assignment.hookBlocks = 0;
    return (
      blocked && `${blocked.hook} blocked #${taskId} ${HOOK_BLOCK_LIMIT} times: ${blocked.reason}`
    );
  }

  async #remindOfRequests(): Promise<boolean> {
    const { requests, mailer } = this.needs;
    let reminded = false;
    for (const request of requests.pending) {
      const { id, target } = request;
      if (target !== this.name || !this.log.hasSeen(askMailId(id))) continue;
      if (this.log.hasSeen(`${id}:reminder`)) {
        await requests.escalate(id, `${target} did not answer, although it was reminded.`);
      } else {
        const text = `Reminder: request ${id} (${requestTitle(request)}) waits for your answer. Call Respond now, or it goes to the user.`;
        await mailer.tell(target, `${id}:reminder`, text);
        reminded = true;
      }
    }
    return reminded;
  }

  async #holdToTask(task: Task, signal: AbortSignal): Promise<boolean> {
    const hooks = await this.needs.taskCompletedHooks(task, signal);
    if (await this.#obey('TaskCompleted', hooks)) return true;
    const id = `${progressOf(task).assignment ?? task.id}:reminder`;
    if (this.log.hasSeen(id)) return false;
    const text = `Reminder: task #${task.id} is still in progress, and none of it has landed. If it is done, call TaskUpdate with status "completed". If not, go on; or say what stops you, and end your turn.`;
    await this.needs.mailer.tell(this.name, id, text);
    return true;
  }

  /** True if the hooks keep the member from going idle. */
  async #obey(event: string, result: HookResult): Promise<boolean> {
    const { name } = this;
    if (result?.stop !== undefined) {
      this.stopState.failForGood(`A ${event} hook stopped it: ${result.stop}`);
      return true;
    }
    if (!result?.blocked) return false;
    if (++this.assignment.hookBlocks > HOOK_BLOCK_LIMIT) {
      const text = `A ${event} hook has blocked ${name} ${HOOK_BLOCK_LIMIT} times in a row, so it goes idle anyway.`;
      this.needs.activity.notice({ level: 'warning', member: name, text, output: result.blocked });
      return false;
    }
    const text = `A ${event} hook says that you are not done:\n${result.blocked}`;
    await this.needs.mailer.tell(name, randomUUID(), text);
    return true;
  }
}
