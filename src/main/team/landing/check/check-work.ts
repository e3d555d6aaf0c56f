import { listSome } from '../../../../shared/format';
import { buildPinned } from '../../../git/safety/pin';
import { commitEdits } from '../../../git/read/tree';
import type { Board } from '../../tasks/board';
import type { TeamBranch } from '../../team-branch';
import type { TaskChange } from '../change';
import type { Reviews } from '../gates/reviews';
import type { Check, CheckReport, Watcher } from './check';
import { restorationFor } from './definition/as-it-stood';

const MOST_NAMED = 10;

export interface WorkReport extends CheckReport {
  /** It is the check as it stood that failed, and this is what to tell the user. */
  reviewReason?: string;
}

interface CheckedWork extends Watcher {
  taskId: string;
  /** What the task's owner wrote. */
  own: TaskChange;
  /** The user is landing it, which is a review. */
  isReviewed: boolean;
}

/** The check, as it judges one task's work. */
export class WorkCheck {
  constructor(
    private readonly check: Check,
    private readonly branch: TeamBranch,
    private readonly board: Board,
    private readonly reviews: Reviews,
    /** Where in the repository it runs. */
    private readonly folder = '',
  ) {}

  /**
   * Checks `commit`, which is the work on top of `base`. If the work changes what the check runs, or
   * deletes a test, the check as `base` has it must pass on that code too.
   */
  async run(
    { taskId, own, isReviewed, ...watcher }: CheckedWork,
    { base, commit, command }: { base: string; commit: string; command: string },
  ): Promise<WorkReport> {
    const cwd = this.branch.repo.root;
    const report = await this.check.on(commit, command, watcher);
    if (!report.result.passed) return report;

    const where = { command, folder: this.folder };
    const { check, tests } = await restorationFor(cwd, where, { base, commit, files: own.files });
    const marks = check.map(({ path }) => ({ kind: 'check-changed' as const, path }));
    await this.board.setMarks(taskId, ['check-changed'], marks);
    if (check.length + tests.length === 0 || isReviewed) return report;

    const deeds = [
      check.length > 0 && `changes what the check runs (${named(check)})`,
      tests.length > 0 && `removes tests (${named(tests.filter((edit) => 'entry' in edit))})`,
    ].filter(Boolean);
    const reviewReason = `This task ${deeds.join(' and ')}, and the check as it stood fails on the new code.`;
    if (await this.reviews.isApproved(taskId, own.commit, reviewReason)) return report;

    const asItStood = await buildPinned(
      this.branch.repo,
      { holder: this.branch.name, base: commit },
      () => commitEdits(cwd, commit, [...check, ...tests], 'The check as it stood'),
      (built) => built,
    );
    watcher.onOutput?.(`\nThis task ${deeds.join(' and ')}, so the check also runs as it stood.\n`);
    const second = await this.check.on(asItStood, command, watcher);
    return second.result.passed ? report : { ...second, reviewReason };
  }
}

function named(files: { path: string }[]): string {
  const paths = files.map(({ path }) => path);
  return listSome(paths, MOST_NAMED);
}
