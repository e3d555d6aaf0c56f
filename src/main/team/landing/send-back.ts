import { KumikiError } from '../../../shared/errors';
import { USER } from '../../../shared/names';
import { failureOf, progressOf, type Task } from '../../../shared/task';
import { changedFiles } from '../../git/read/diff';
import { commitsSince } from '../../git/read/history';
import { paragraphs } from '../../lib/text';
import type { Board } from '../tasks/board';
import type { TeamBranch } from '../team-branch';
import { showConflicts } from '../worktree/marked-places';
import type { MemberWorktree } from '../worktree/member-worktree';
import type { Blame } from './check/blame';
import { CheckFailed } from './check/failure';
import { didNotLand, ignoredIn } from './check/ignored-files';
import type { Completion } from './completion';
import { nestedAdvice } from './gates/leftovers';
import type { TurnedAway } from './queue';

const TASKS_NAMED = 10;
const NOTE_LENGTH = 500;

/** Tells a task's owner why the queue turned its work away. */
export class SendBack {
  constructor(
    private readonly board: Board,
    private readonly branch: TeamBranch,
    private readonly blame: Blame,
  ) {}

  /**
   * Leaves the worktree showing what went wrong, and throws the explanation. It returns only if
   * the user has seen to the check, which is then worth another try.
   */
  async explain(
    task: Task,
    worktree: MemberWorktree,
    landing: TurnedAway & { work: string },
    { by, signal }: Completion,
  ): Promise<undefined> {
    const refuse = (...parts: (string | false | undefined)[]): never => {
      throw new KumikiError('refused', paragraphs(...parts));
    };
    const holds = worktree.checkedOutTaskId === task.id;
    const merged = holds && `${this.branch.name} has been merged into the worktree.`;
    const again = `Task #${task.id} is not completed: fix this, then complete it again.`;
    if (landing.kind === 'failed') {
      const { report, base } = landing;
      const { result: check, ignored } = report;
      await this.board.setProgress(task.id, { check });
      const failure = { report, base, taskId: task.id, member: worktree.name, signal };
      const blame = by === USER ? 'work' : await this.blame.of(failure);
      if (blame === 'again') return undefined;
      const had = new Set(ignored);
      const lacked = holds && !check.step ? await ignoredIn(worktree.path) : [];
      const unlanded = didNotLand(
        lacked.filter((path) => !had.has(path)),
        check.output,
      );
      if (holds) await worktree.catchUp(base);
      const alone =
        blame === 'broken' && 'It also failed without your changes, and the user knows.';
      throw new CheckFailed(
        check,
        paragraphs(failureOf(check), check.output, unlanded, merged, alone, again),
      );
    }
    const { files, work, base } = landing;
    if (landing.kind === 'nested') return refuse(nestedAdvice(files), again);
    if (landing.kind === 'markers') {
      const places = holds && (await showConflicts(worktree.path, files));
      return refuse(`Conflict markers are left in ${files.join(', ')}.`, places, again);
    }
    const open = holds ? await worktree.catchUp(base) : files;
    const rivals = await rivalsOf(this.branch.repo.root, this.board.all, {
      work,
      tip: base,
      files,
    });
    return refuse(
      `Merge conflict with work that has landed, in ${(open.length > 0 ? open : files).join(', ')}.`,
      rivals.length > 0 && `The other side is the work of:\n${rivals.join('\n')}`,
      merged && `${merged} Resolve each conflict so that both sides' work still does its job.`,
      holds && (await showConflicts(worktree.path, open)),
      again,
    );
  }
}

/** The tasks that changed `files` on `tip` since `work` last had the team branch, a line each. */
async function rivalsOf(
  cwd: string,
  tasks: Task[],
  { work, tip, files }: { work: string; tip: string; files: string[] },
): Promise<string[]> {
  const unseen = new Set(await commitsSince(cwd, work, tip));
  const landed: { line: string; touches: boolean }[] = [];
  for (const task of tasks) {
    const { landing, note } = progressOf(task);
    if (!landing || !unseen.has(landing.to)) continue;
    const changed = (await changedFiles(cwd, landing.from, landing.to)).flatMap(
      ({ path, oldPath }) => [path, oldPath ?? path],
    );
    const said = note ? `: ${note.slice(0, NOTE_LENGTH)}` : '';
    landed.push({
      line: `- #${task.id} ${task.subject} (${task.owner ?? 'no owner'})${said}`,
      touches: files.some((file) => changed.some((name) => meets(file, name))),
    });
  }
  // A conflict over a renamed folder is at a path that neither side wrote.
  const touching = landed.filter(({ touches }) => touches);
  return (touching.length > 0 ? touching : landed).slice(-TASKS_NAMED).map(({ line }) => line);
}

/** git calls a file `name~side` when a folder has its name. */
function meets(conflict: string, changed: string): boolean {
  const name = conflict.replace(/~[^/]*$/, '');
  return changed === conflict || changed === name || changed.startsWith(`${name}/`);
}
