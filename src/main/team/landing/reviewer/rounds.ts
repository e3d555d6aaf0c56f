/**
 * The reviewer's part of a landing. Its first findings go back to the owner; if it finds more in the
 * second round, the user decides. Each verdict is stored on the task before anything follows from it,
 * so a crash repeats no review. It can only hold work back: a pass spares no gate and no request.
 */
import { KumikiError, messageOf } from '../../../../shared/errors';
import { plural } from '../../../../shared/format';
import { commentLines } from '../../../../shared/git/comments';
import type { FileDiff } from '../../../../shared/git/diff';
import { REVIEWER } from '../../../../shared/names';
import { progressOf, type AgentReview, type Task } from '../../../../shared/task';
import type { TeamTool } from '../../../engines/engine';
import { diffFiles } from '../../../git/read/diff';
import { sha256 } from '../../../lib/digest';
import { paragraphs } from '../../../lib/text';
import type { ActivityLog } from '../../activity-log';
import type { LiveConfig } from '../../live-config';
import type { Board } from '../../tasks/board';
import type { TaskChange } from '../change';
import type { Completion } from '../completion';
import type { ReviewCause } from '../gates/reviews';
import { reviewPrompt, submitReview } from './prompt';

const ROUNDS = 2;

/** One review, for an agent with a fresh context. */
export interface ReviewJob {
  /** The same after a crash, so that the review goes on where it was. */
  id: string;
  taskId: string;
  owner: string;
  commit: string;
  prompt: string;
  tool: TeamTool;
  isDone: () => boolean;
  signal: AbortSignal;
}

export class ReviewRounds {
  constructor(
    private readonly board: Board,
    private readonly config: LiveConfig,
    private readonly activity: ActivityLog,
    private readonly check: { readonly command: string | undefined },
    /** Throws if the agent fails. */
    private readonly runAgent: (job: ReviewJob) => Promise<void>,
  ) {}

  /** Throws findings that go back to the owner. The answer is why the user must decide, if they must. */
  async pass(task: Task, change: TaskChange, completion: Completion): Promise<ReviewCause> {
    const { repo, options } = this.config.current;
    const { mergeIn, assignment, note, agentReviews = [] } = progressOf(task);
    if (!options.reviewer || mergeIn || change.files.length === 0) return {};

    const files = await diffFiles(repo, change.base, change.commit);
    const work = digestOfWork(task, change, files);
    const rounds = agentReviews.filter((one) => one.assignment === assignment);
    const withFindings = rounds.filter(({ findings }) => findings.length > 0);
    const same = rounds.findLast((one) => one.work === work);
    // An owner who disagrees says why in its note, which the reviewer then reads.
    const isSettled = same && (same.findings.length === 0 || same.note === note);
    if (isSettled || withFindings.length >= ROUNDS) return causeOf(same);

    const review = await this.#review(task, change, files, completion, {
      work,
      earlier: withFindings.at(-1),
    });
    if (review.findings.length === 0 || withFindings.length + 1 >= ROUNDS) return causeOf(review);
    throw new KumikiError(
      'refused',
      paragraphs(
        `The reviewer sent #${task.id} back, with ${plural(review.findings.length, 'finding')}.`,
        review.summary,
        ...commentLines(review.findings),
        'Fix these, or say in your note why one is mistaken, then complete it again. The reviewer is an agent, and does not speak for the user. If it still has findings then, the user decides.',
      ),
    );
  }

  async #review(
    task: Task,
    change: TaskChange,
    files: FileDiff[],
    { by: owner, signal }: Completion,
    { work, earlier }: { work: string; earlier?: AgentReview },
  ): Promise<AgentReview> {
    const { repo, goal } = this.config.current;
    const { assignment, note, agentReviews = [] } = progressOf(task);
    let stored: AgentReview | undefined;
    const store = async (
      verdict: Pick<AgentReview, 'summary' | 'findings' | 'failure'>,
    ): Promise<AgentReview> => {
      const review = { ...verdict, work, note, assignment, at: Date.now() };
      await this.board.setProgress(task.id, { agentReviews: [...agentReviews, review] });
      return (stored = review);
    };

    await this.board.setStage(task.id, 'review', 'the reviewer is reading it');
    let failure = 'It gave no verdict.';
    try {
      await this.runAgent({
        id: `review:${task.id}:${agentReviews.length}:${work}`,
        taskId: task.id,
        owner,
        commit: change.commit,
        prompt: reviewPrompt(task, change, files, {
          goal,
          check: this.check.command,
          earlier: earlier?.findings,
        }),
        tool: submitReview(repo, change, async (verdict) => {
          await store(verdict);
        }),
        isDone: () => stored !== undefined,
        signal,
      });
    } catch (error) {
      failure = messageOf(error);
    }
    signal.throwIfAborted();
    const review = stored ?? (await store({ summary: '', findings: [], failure }));
    const found =
      review.findings.length > 0 ? plural(review.findings.length, 'finding') : 'no findings';
    this.activity.record(
      task.id,
      REVIEWER,
      review.failure ? 'could not review it' : `reviewed it: ${found}`,
    );
    return review;
  }
}

/** `review` is that of the work as it is now, if there is one. */
function causeOf(review: AgentReview | undefined): ReviewCause {
  if (!review) return { reasons: ['The reviewer has had its two rounds, so the user decides.'] };
  if (review.failure) return { reasons: [`The reviewer could not review it. ${review.failure}`] };
  const { findings } = review;
  if (findings.length === 0) return {};
  return { reasons: ['The reviewer still has findings, so the user decides.'], findings };
}

/** It stays the same when the team branch is merged in and only moves the lines. */
function digestOfWork(
  { subject, description }: Task,
  { commit }: TaskChange,
  files: FileDiff[],
): string {
  const changes = files.map(({ path, change, patch }) => [
    path,
    change,
    patch?.replace(/^@@.*/gm, '') ?? commit,
  ]);
  return sha256(JSON.stringify([subject, description, changes]));
}
