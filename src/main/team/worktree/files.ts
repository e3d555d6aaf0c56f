import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileKey } from '../../../shared/names';
import { removeAbandonedLocks } from '../../git/safety/abandoned-locks';
import {
  checkout,
  detachHead,
  discardChanges,
  quitMerge,
  uncommitted,
  untracked,
  type CheckoutTarget,
} from '../../git/worktree/checkout';
import { readHead } from '../../git/commit/commit-all';
import { fillWorktree } from '../../git/worktree/fill';
import { listLeftovers } from '../../git/commit/leftover-kinds';
import { findLeftovers } from '../../git/commit/leftovers';
import { lineIn } from '../../git/paths';
import { recoverPrivate } from '../../git/private/take-in';
import { mendPruned } from '../../git/safety/pruned';
import { branchName } from '../../git/refs';
import { reftableLock } from '../../git/reftable';
import { keepSnapshot } from '../../git/commit/snapshot';
import { updateSubmodules } from '../../git/worktree/submodules';
import { addWorktree } from '../../git/worktree/worktrees';
import { adminNamedBy } from '../../git/worktree/admin';
import { exists, namesIn } from '../../store/files';
import type { TeamBranch } from '../team-branch';
import { setAside } from './set-aside';

/**
 * In the admin folder while Kumiki itself is changing the files, all of which are committed then.
 * It holds where to go back to, if not HEAD. Without it, a checkout that a crash cut short would
 * look like the member's work.
 */
const MOVING = 'kumiki-moving';

/** The SDK's file tools write here and then rename, so a kill leaves one that would land. */
const HALF_WRITTEN = ':(glob)**/.secure-fs-tmp-*';

interface WorktreePlace {
  team: string;
  member: string;
  path: string;
  /** It gets setup only for scratch work. */
  readOnly: boolean;
  /** The team's, for leftovers. */
  asideFolder: string;
}

/** The files of a member's worktree, kept whole through crashes and removal. */
export class WorktreeFiles {
  readonly path: string;
  /** Counts the times that Kumiki has replaced its files. */
  moves = 0;
  /** The commit to go back to, while its changes are to be thrown away. */
  scratchOf: string | undefined;
  #opened = false;

  constructor(
    readonly place: WorktreePlace,
    private readonly branch: TeamBranch,
    /** The checkout's ignored files that it gets. */
    private readonly copied: () => string[],
    readonly warn: (text: string) => void,
  ) {
    this.path = place.path;
  }

  exists(): Promise<boolean> {
    return exists(join(this.path, '.git'));
  }

  /** Makes or mends it as needed. If it was not open already, the answer is what HEAD names. */
  async ensure(): Promise<string | undefined> {
    if (this.#opened && (await this.exists())) return undefined;
    const { repo } = this.branch;
    this.moves++;
    this.scratchOf = undefined;
    const made = await addWorktree(repo, this.path, await this.branch.tip());
    if (!made) await this.#mend();
    this.#report((await fillWorktree(repo, this.path, this.copied())).problems);
    this.#opened = true;
    return made ? 'HEAD' : (await readHead(this.path)).ref;
  }

  /** Runs git commands that change the files. Nothing may be uncommitted. */
  async move<Result>(act: () => Promise<Result>): Promise<Result> {
    const marker = join(await adminNamedBy(this.path), MOVING);
    await writeFile(marker, '');
    this.moves++;
    try {
      const result = await act();
      await this.#submodules();
      return result;
    } catch (error) {
      // If this fails too, the marker stays, and the next step mends the folder first.
      this.#opened = false;
      await this.#putBack('');
      this.#opened = true;
      throw error;
    } finally {
      if (this.#opened) await rm(marker, { force: true });
    }
  }

  /** From now until `endScratch`, or the next start after a crash, changes here are no work. */
  async startScratch(): Promise<void> {
    if (this.scratchOf !== undefined) return;
    const { commit } = await readHead(this.path);
    await writeFile(join(await adminNamedBy(this.path), MOVING), commit);
    this.scratchOf = commit;
  }

  async endScratch(): Promise<void> {
    if (this.scratchOf === undefined) return;
    await this.#putBack(this.scratchOf);
    await rm(join(await adminNamedBy(this.path), MOVING), { force: true });
    this.scratchOf = undefined;
  }

  /** Lets go of its branch, and changes no file. */
  async detach(): Promise<void> {
    if (await this.exists()) await detachHead(this.path);
  }

  async #mend(): Promise<void> {
    const admin = await adminNamedBy(this.path);
    const locks = (await namesIn(admin)).filter((name) => name.endsWith('.lock'));
    await removeAbandonedLocks([...locks.map((name) => join(admin, name)), reftableLock(admin)]);
    await mendPruned(this.path, await this.branch.tip());
    await recoverPrivate(this.path);
    await this.#dropHalfWrites();
    const back = await lineIn(join(admin, MOVING));
    if (back === undefined) return;
    await this.#putBack(back);
    await rm(join(admin, MOVING));
  }

  async #dropHalfWrites(): Promise<void> {
    for (const name of await untracked(this.path, HALF_WRITTEN)) {
      await rm(join(this.path, name), { force: true });
    }
  }

  async #putBack(back: string): Promise<void> {
    this.moves++;
    await this.#clear();
    // A merge that was cut off may have changed no file yet.
    await quitMerge(this.path);
    const branch = branchName(back);
    const target: CheckoutTarget = branch ? { branch } : { detach: back };
    if (back) await checkout(this.path, target);
  }

  /** What it clears is half a checkout or the lead's scratch work, but a person may have typed there too. */
  async #clear(): Promise<void> {
    if ((await uncommitted(this.path)).length === 0) return;
    const { team, member, asideFolder } = this.place;
    const ref = `refs/kumiki/leftovers/${fileKey(team)}/${fileKey(member)}`;
    const leftovers = await findLeftovers(this.path, ['HEAD']);
    if (leftovers.length > 0) {
      const aside = join(asideFolder, `${fileKey(member)}-${Date.now()}`);
      await setAside(this.path, leftovers, aside);
      this.warn(`Moved from ${this.path} to ${aside}: ${listLeftovers(leftovers)}.`);
    }
    const message = 'Files that were no part of any task';
    await keepSnapshot(this.path, { ref, message, identity: this.branch.identity });
    await discardChanges(this.path);
  }

  async #submodules(): Promise<void> {
    this.#report(await updateSubmodules(this.branch.repo.root, this.path));
  }

  #report(problems: string[]): void {
    for (const text of problems) this.warn(text);
  }
}
