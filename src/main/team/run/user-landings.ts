import { randomUUID } from 'node:crypto';
import { KumikiError } from '../../../shared/errors';
import { USER } from '../../../shared/names';
import { KeyedMutex } from '../../lib/concurrency';
import type { TaskStore } from '../../store/tasks/store';
import type { Completion } from '../landing/completion';
import type { Landings } from '../landing/land';
import type { LiveConfig } from '../live-config';
import type { Mailer } from '../mail/mailer';
import type { LiveMember } from '../member/member';

/** Lands a task as it stands, because the user says so. */
export class UserLandings {
  readonly #byTask = new KeyedMutex();

  constructor(
    private readonly landings: Landings,
    private readonly tasks: TaskStore,
    private readonly config: LiveConfig,
    private readonly mailer: Mailer,
    private readonly signal: AbortSignal,
  ) {}

  /** `worker` finds the member at work on it. Asked twice, the second finds the task completed. */
  land(
    { taskId, note, commitMessage }: Pick<Completion, 'taskId' | 'note' | 'commitMessage'>,
    worker?: () => LiveMember | undefined,
  ): Promise<void> {
    return this.#byTask.take(async () => {
      const task = await this.tasks.get(taskId);
      if (task.status === 'completed') return;
      const complete = (): Promise<string> =>
        this.landings.complete({ taskId, by: USER, note, commitMessage, signal: this.signal });
      const live = worker?.();
      if (live) return live.borrow(() => this.#landFor(live.name, taskId, complete));
      // Between runs, its owner may be in the middle of a turn that the next run takes up.
      const owner = task.status === 'in_progress' && this.config.member(task.owner ?? '');
      await (owner ? this.#landFor(owner.name, taskId, complete) : complete());
    }, taskId);
  }

  /** Its owner hears how it went: a conflict or a failed check is the owner's to fix. */
  async #landFor(owner: string, taskId: string, complete: () => Promise<string>): Promise<void> {
    try {
      await complete();
    } catch (error) {
      if (error instanceof KumikiError) {
        const text = `The user tried to land your task #${taskId}.\n\n${error.message}`;
        await this.mailer.tell(owner, randomUUID(), text);
      }
      throw error;
    }
    const text = `The user has landed your task #${taskId} as it stood, so do no more on it.`;
    await this.mailer.tell(owner, randomUUID(), text, { quiet: true, taskId });
  }
}
