import { join } from 'node:path';
import { branchPrefix, fileKey } from '../../../shared/names';
import { quitRebase, uncommitted } from '../../git/worktree/checkout';
import { commitAll, mergeHead, readHead, type Head } from '../../git/commit/commit-all';
import { noteUndecided } from '../../git/commit/conflict-notes';
import { findLeftovers, unstage } from '../../git/commit/leftovers';
import { lineIn } from '../../git/paths';
import { branchRef, deleteRef, isAncestor, resolveCommit, setRef } from '../../git/refs';
import { reflogOf } from '../../git/read/history';
import { adminNamedBy } from '../../git/worktree/admin';
import type { TeamBranch } from '../team-branch';
import type { WorktreeFiles } from './files';

/** Work in a worktree that belongs to no task. It is kept on a branch of its member's. */
export class LooseWork {
  /** A commit of the team branch: a clean worktree that is still there has no work. */
  restsAt: string | undefined;
  readonly #ref: string;

  constructor(
    private readonly files: WorktreeFiles,
    private readonly branch: TeamBranch,
    private readonly formerTips: () => string[],
  ) {
    const { team, member } = files.place;
    this.#ref = branchRef(`${branchPrefix(team)}unlanded-${fileKey(member)}`);
  }

  /** `commit` holds the work, if there is any. `wasClean`: there are no leftovers either. */
  async keep(tip: string): Promise<{ commit?: string; wasClean: boolean }> {
    const { path } = this.files;
    await quitRebase(path);
    const [changes, merging] = await Promise.all([uncommitted(path), mergeHead(path)]);
    const wasClean = changes.length === 0 && !merging;
    const at = wasClean && (await lineIn(join(await adminNamedBy(path), 'HEAD')));
    if (at && at === this.restsAt) return { wasClean };

    const head = await readHead(path);
    const commit =
      wasClean && head.ref === 'HEAD' ? head.commit : await this.#commit(head, merging);
    if (commit === tip || (await this.isOrWasLanded(commit, tip))) return { wasClean };

    const kept = await resolveCommit(path, this.#ref);
    if (kept && !(await isAncestor(path, kept, commit))) {
      // From a worktree that has since been removed: it gets a branch of its own.
      await setRef(path, `${this.#ref}-${kept.slice(0, 7)}`, kept);
    }
    await setRef(path, this.#ref, commit);
    return { commit, wasClean };
  }

  /**
   * Whether the team branch holds `commit`, or was at it until the user reset or rebased that branch.
   * What they dropped is no member's work, and must not come back as such.
   */
  async isOrWasLanded(commit: string, tip: string): Promise<boolean> {
    const { repo, name } = this.branch;
    if (await isAncestor(repo.root, commit, tip)) return true;
    // A branch may have no reflog, and the tasks do not know of a commit that was made by hand.
    if (this.formerTips().includes(commit)) return true;
    return (await reflogOf(repo.root, branchRef(name))).includes(commit);
  }

  /** Once a task's branch holds it. */
  async drop(): Promise<void> {
    await deleteRef(this.branch.repo.root, this.#ref);
  }

  /** Its leftovers stay as files. */
  async #commit(head: Head, merging: string | undefined): Promise<string> {
    const { member, path } = this.files.place;
    await noteUndecided(path, head.commit, [head.commit]);
    const leftovers = await findLeftovers(path, merging ? [head.commit, merging] : [head.commit]);
    await unstage(path, leftovers, head.commit);
    return commitAll(path, {
      head,
      ref: 'HEAD',
      message: `Work that ${member} did outside a task`,
      identity: this.branch.identity,
      except: leftovers.map(({ name }) => name),
    });
  }
}
