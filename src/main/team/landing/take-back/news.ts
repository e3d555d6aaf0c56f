import type { Affected, Reach } from '../../../../shared/contract/take-back';
import type { Graph } from '../../../../shared/graph';
import { USER } from '../../../../shared/names';
import { progressOf, type Task } from '../../../../shared/task';
import { paragraphs } from '../../../lib/text';
import type { TeamStore } from '../../../store/team-store';
import type { Mailer } from '../../mail/mailer';
import { taskRefs } from '../../tasks/board';
import { tellLeadOfEdits } from '../../tasks/lead-news';
import type { TakeBack } from './journal';

const OUTPUT_SHOWN = 2000;

/** Tells the tasks' histories, the lead and the teammates at work. None of it wakes a model. */
export class TakeBackNews {
  constructor(
    private readonly store: TeamStore,
    private readonly mailer: Mailer,
  ) {}

  /** `tasks` are as they were before. */
  async takenBack(key: string, { affected }: Reach, tasks: Graph, reason?: string): Promise<void> {
    const wordsFor = ({ why, isDeleted }: Affected): string =>
      [isDeleted ? 'took it back and deleted it' : 'took it back', why ?? reason]
        .filter(Boolean)
        .join(': ')
        .replace(/\.$/, '');
    await this.#record(
      affected.flatMap((one) => {
        const task = tasks.get(one.id);
        return task ? { task, text: wordsFor(one) } : [];
      }),
    );

    const gone = taskRefs(affected.map(({ id }) => id));
    const { members } = await this.store.config.read();
    for (const { id, status, owner = '' } of this.store.tasks.current.values()) {
      if (status !== 'in_progress' || tasks.get(id)?.status !== status) continue;
      if (!members.some(({ name }) => name === owner)) continue;
      const text = `The user took back ${gone}. Your worktree may still show that work, but #${id} lands and is checked without it, so do not build on it.`;
      await this.mailer.tell(owner, `taken-back:${key}`, text, { quiet: true });
    }
  }

  undone({ undo }: TakeBack): Promise<void> {
    return this.#record(undo.restored.map(({ task }) => ({ task, text: 'undid taking it back' })));
  }

  async #record(steps: { task: Task; text: string }[]): Promise<void> {
    const at = Date.now();
    await this.store.events.append(
      steps.map(({ task, text }) => ({ type: 'task', at, taskId: task.id, by: USER, text })),
    );
    await tellLeadOfEdits(this.store, steps);
  }
}

/** For whoever is given a task that was taken back. */
export function takenBackRemark(task: Task): string | undefined {
  const { takenBack, check } = progressOf(task);
  if (!takenBack) return undefined;
  const { of, why, reason, work } = takenBack;
  const failed = check?.passed === false && check.output.slice(-OUTPUT_SHOWN);
  return paragraphs(
    of === task.id
      ? 'This task had been completed, and the user took it back.'
      : `The user took back #${of}, and this task went with it. ${why}`,
    reason && `The user's reason: ${reason}`,
    reason && "Where that differs from this task's words, follow the user.",
    failed,
    work &&
      `Your worktree does not hold its earlier work. Read that with "git diff ${work.from.slice(0, 12)} ${work.to.slice(0, 12)}", and use what is still right.`,
  );
}
