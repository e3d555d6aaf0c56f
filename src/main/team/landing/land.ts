import { KumikiError } from '../../../shared/errors';
import { markLines } from '../../../shared/git/marks';
import { USER } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import { paragraphs } from '../../lib/text';
import type { Statuses } from '../statuses';
import { taskRefs } from '../tasks/board';
import { rewordedMeanwhile } from '../tasks/rewording';
import type { Worktrees } from '../worktree/worktrees';
import type { WorkCheck } from './check/check-work';
import type { Collisions } from './collisions';
import type { Completion } from './completion';
import type { Gates } from './gates/gates';
import type { Reviews } from './gates/reviews';
import type { LandedWork } from './landed-work';
import type { Landed, LandingQueue } from './queue';
import { TaskChanged, type LandingRecords } from './records';
import type { ReviewRounds } from './reviewer/rounds';
import type { SendBack } from './send-back';
import type { TaskWork } from './task-work';

/** The steps of a landing, in their order. */
interface Steps {
  landedWork: LandedWork;
  work: TaskWork;
  gates: Gates;
  reviewer: ReviewRounds;
  reviews: Reviews;
  collisions: Collisions;
  queue: LandingQueue;
  check: WorkCheck;
  sendBack: SendBack;
  records: LandingRecords;
}

/**
 * The one road to `completed`. In order: wait for blockers, commit, hooks, protected files, review,
 * then the queue, which makes one commit, checks it and moves the team branch. The task is marked last.
 */
export class Landings {
  constructor(
    private readonly steps: Steps,
    private readonly worktrees: Worktrees,
    private readonly statuses: Statuses,
    private readonly branchName: string,
  ) {}

  /** Says what became of the task. What stops it is thrown, in words for whoever must fix it. */
  async complete(completion: Completion): Promise<string> {
    const { landedWork, gates, records } = this.steps;
    const { taskId, teammate } = completion;
    await records.begin(completion);
    try {
      for (;;) {
        await landedWork.verify();
        const task = await records.read(taskId);
        if (task.status === 'completed') return `Task #${taskId} is completed.`;
        await gates.waitForBlockers(task, completion);
        await teammate?.tellOfRewording();
        if (records.isNews(task, completion)) throw rewordedMeanwhile(taskId);
        const outcome = await this.#attempt(task, completion).catch((error: unknown) => {
          if (!(error instanceof TaskChanged)) throw error;
        });
        if (outcome) return outcome;
      }
    } catch (error) {
      if (error instanceof KumikiError) records.refused(completion, error);
      throw error;
    } finally {
      await records.end(taskId);
    }
  }

  /** Undefined if it should be tried again. */
  async #attempt(task: Task, completion: Completion): Promise<string | undefined> {
    const { landedWork, work, gates, reviews, collisions, queue, check, sendBack, records } =
      this.steps;
    const { by, signal, onOutput } = completion;
    const { mergeIn } = progressOf(task);
    const holder = this.worktrees.holderOf(task.id);
    const worktree = holder ?? this.worktrees.of(by);

    let saved = await work.save(task, holder);
    // A hook may format the files, and the user may edit them.
    if (await gates.passHooks(task, worktree, completion)) saved = await work.save(task, holder);
    if (!saved) return this.#finish(task, by);
    let { change, own } = await work.read(task, saved, holder);
    const message = await gates.passMessage(task, change, worktree, completion);
    if (by !== USER) {
      const reasons = await gates.reasonsForReview(task, change, holder);
      const open = await this.steps.reviewer.pass(task, change, completion);
      const cause = { ...open, reasons: [...reasons, ...(open.reasons ?? [])] };
      if (await reviews.pass(task, change, cause, completion)) {
        saved = (await work.save(task, holder)) ?? saved;
      }
      if (saved.commit !== change.commit) {
        // A background job may have changed a guard while the user looked.
        const since = await work.between(change.commit, saved);
        if ((await gates.reasonsForReview(task, since, holder)).length > 0) return undefined;
        ({ change, own } = await work.read(task, saved, holder));
      }
    }
    if (holder) collisions.touched(holder, change.commit);
    await collisions.settled();

    const member = worktree.name;
    const checked = { taskId: task.id, own, isReviewed: by === USER, member, onOutput };
    const status = { state: 'waiting', detail: `Landing #${task.id}`, landing: true } as const;
    const landing = await this.statuses.showing(member, status, () =>
      queue.land({
        change,
        signal,
        message,
        mergeIn,
        formerTips: () => work.formerTips(task),
        check: (what, cancel) => check.run({ ...checked, signal: cancel }, what),
        onStage: (stage, waitsFor) => records.showStage(task.id, stage, waitsFor),
        beforeMove: async (move) => {
          await landedWork.verify();
          await records.beforeMove(completion, move);
        },
        finish: async (landed) => {
          const moved = landed.kind === 'landed' ? landed : undefined;
          const outcome = await this.#finish(task, by, moved);
          await holder?.advance(moved?.commit ?? landed.base);
          if (moved) await work.landedAs(task, change, moved.commit);
          return outcome;
        },
      }),
    );

    if (landing.kind === 'done') return landing.outcome;
    if (landing.kind === 'failed' && landing.report.reviewReason) {
      const { reviewReason, result } = landing.report;
      const failure = { command: result.command, output: result.output };
      await reviews.pass(task, change, { reasons: [reviewReason], failure }, completion);
      return undefined;
    }
    return sendBack.explain(task, worktree, { ...landing, work: change.commit }, completion);
  }

  async #finish(task: Task, by: string, landing?: Landed & { kind: 'landed' }): Promise<string> {
    await this.steps.collisions.forget(task.id);
    const move = landing && { from: landing.base, to: landing.commit };
    const marked = (await this.steps.records.markLanded(task.id, by, move)) ?? task;
    if (!landing) return `Task #${task.id} is completed. It changed no code, so nothing landed.`;
    const marks = markLines(progressOf(marked).marks);
    return paragraphs(
      `Task #${task.id} is completed, and has landed on ${this.branchName}.`,
      landing.report
        ? `The check passed on that commit: ${landing.report.result.command}`
        : 'It is unchecked, as the team has no check.',
      marks.length > 0 && `The user and the lead are shown:\n${marks.join('\n')}`,
      marked.blocks.length > 0 && `Your note goes to the owners of ${taskRefs(marked.blocks)}.`,
    );
  }
}
