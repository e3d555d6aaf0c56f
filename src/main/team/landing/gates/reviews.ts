import { KumikiError } from '../../../../shared/errors';
import { commentLines } from '../../../../shared/git/comments';
import { USER } from '../../../../shared/names';
import type { Request, RequestOf } from '../../../../shared/request';
import { progressOf, type Task } from '../../../../shared/task';
import { paragraphs } from '../../../lib/text';
import type { LiveConfig } from '../../live-config';
import type { Requests } from '../../requests/requests';
import type { Board } from '../../tasks/board';
import type { TaskChange } from '../change';
import type { Completion } from '../completion';

export type ReviewCause = Pick<RequestOf<'review'>['payload'], 'reasons' | 'failure' | 'findings'>;

/** The user's reviews of work that is about to land. */
export class Reviews {
  constructor(
    private readonly requests: Requests,
    private readonly board: Board,
    private readonly config: LiveConfig,
  ) {}

  /**
   * Asks the user if they review this task anyway, or if there are `reasons` why it cannot land
   * without them. True if they were asked, and approved.
   */
  async pass(
    task: Task,
    { base, commit, files }: TaskChange,
    { reasons = [], failure, findings }: ReviewCause,
    { by, signal }: Completion,
  ): Promise<boolean> {
    const { review, note = '' } = progressOf(task);
    const isWanted = (review ?? this.config.current.options.review) && files.length > 0;
    if (!isWanted && reasons.length === 0) return false;

    // After a crash, or a wait for the check, the same commit keeps its review.
    const earlier = (await this.#of(task.id, commit, reasons)).findLast(
      ({ status }) => status !== 'rejected',
    );
    await this.board.setStage(task.id, 'review');
    const request =
      earlier ??
      (await this.requests.create({
        type: 'review',
        sender: by,
        target: USER,
        taskId: task.id,
        payload: {
          subject: task.subject,
          note,
          base,
          commit,
          failure,
          findings,
          ...(reasons.length > 0 && { reasons }),
        },
      }));
    const { status, answer } = await this.requests.wait(request, signal, 'Review needs you');
    if (status === 'approved') return true;
    throw new KumikiError(
      'refused',
      paragraphs(
        `The user reviewed #${task.id} and sent it back.`,
        ...reasons,
        failure?.output,
        ...commentLines(findings),
        answer?.feedback,
        ...commentLines(answer?.comments),
        'Make the changes, then complete it again.',
      ),
    );
  }

  async isApproved(taskId: string, commit: string, reason: string): Promise<boolean> {
    return (await this.#of(taskId, commit, [reason])).some(({ status }) => status === 'approved');
  }

  /** Those of this commit that gave all of `reasons`. */
  async #of(taskId: string, commit: string, reasons: string[]): Promise<Request[]> {
    return (await this.requests.list()).filter(
      (one) =>
        one.type === 'review' &&
        one.taskId === taskId &&
        one.payload.commit === commit &&
        reasons.every((reason) => one.payload.reasons?.includes(reason)),
    );
  }
}
