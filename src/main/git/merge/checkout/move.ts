/**
 * Moves a branch of the user's, and the checkout that is on it. A merge and its undo are this one
 * act, in opposite directions. Under the repository's lock:
 *
 * 1. Lock the checkout's index, and refuse if any file of the user's is in the way.
 * 2. Write down the intent. Update the files, then the index. Uncommitted work is never set aside.
 * 3. Move the branch by compare-and-swap. A crash before this is rolled back.
 */
import { join } from 'node:path';
import { KumikiError } from '../../../../shared/errors';
import { listSome } from '../../../../shared/format';
import { exists } from '../../../store/files';
import { checkoutsOf, operationIn, type Checkout } from '../../worktree/admin';
import { uncommitted, unmergedAmong } from '../../worktree/checkout';
import { reftableLock } from '../../reftable';
import { clearRefLocks, withIntent, type BranchMove } from '../../safety/pending';
import {
  branchRef,
  currentBranch,
  deleteRef,
  holdsCommit,
  moveRef,
  resolveCommit,
  setRef,
} from '../../refs';
import { git } from '../../run';
import type { Repository } from '../../repository';
import { carriedRef, recordCarried, type Carried } from './carried';
import { findOverlap } from './overlap';
import { noteMove } from '../history';
import {
  discardDraft,
  editIndex,
  holdsIndexLock,
  lockIndex,
  outwaitDraft,
  unlockIndex,
} from './index-lock';
import { rollBack, type CheckoutState } from './roll-back';

type Place = NonNullable<BranchMove['checkout']>;

const FILES_NAMED = 20;

/** The checkout that must follow the branch. Throws the reason if the branch cannot move now. */
export async function checkoutToUpdate(
  repo: Repository,
  branch: string,
): Promise<Checkout | undefined> {
  const checkouts = await checkoutsOf(repo, branch);
  if (checkouts.some(({ path, gitDir }) => path === gitDir)) {
    throw new KumikiError(
      'refused',
      `${branch} is checked out in the main checkout, and git does not know where that is: do this from that checkout.`,
    );
  }
  const [checkout, second] = checkouts.filter(({ present }) => present);
  if (!checkout) return undefined;
  if (second) {
    throw new KumikiError(
      'refused',
      `${branch} is checked out in both ${checkout.path} and ${second.path}: switch one away.`,
    );
  }
  const operation = await operationIn(checkout.gitDir);
  if (operation) {
    throw new KumikiError(
      'refused',
      `A ${operation} is under way in ${checkout.path}: finish or abort it first.`,
    );
  }
  // A stash that did not apply leaves conflicts, yet no operation.
  const unmerged = unmergedAmong(await uncommitted(checkout.path));
  if (unmerged.length > 0) {
    throw new KumikiError(
      'refused',
      `${checkout.path} has unresolved conflicts in ${unmerged.join(', ')}: resolve and "git add" them first.`,
    );
  }
  return checkout;
}

/** The answer is the user's changes that `snapshot` holds, and that the move takes over. */
export async function requireClearWay(
  checkout: string,
  from: string,
  to: string,
  snapshot?: string,
): Promise<Carried[]> {
  const { inTheWay, carried } = await findOverlap(checkout, from, to, snapshot);
  if (inTheWay.length === 0) return carried;
  throw new KumikiError(
    'refused',
    `Nothing was changed, as it would overwrite your own work in ${listSome(inTheWay, FILES_NAMED)}: commit it or move it away.`,
  );
}

function endsOf({ kind, merge }: BranchMove): [from: string, to: string] {
  return kind === 'merge' ? [merge.before, merge.after] : [merge.after, merge.before];
}

function statesOf({
  kind,
  merge: { before, after, carried },
}: BranchMove): [from: CheckoutState, to: CheckoutState] {
  const unmerged = { files: carried ?? before, index: carried ? `${carried}^` : before };
  const merged = { files: after, index: after };
  return kind === 'merge' ? [unmerged, merged] : [merged, unmerged];
}

/** Call it inside `withSoundRepo`, which rolls back a failure. The answer is the checkout's path. */
export async function moveBranch(
  repo: Repository,
  plan: BranchMove,
  snapshot?: string,
): Promise<string | undefined> {
  const found = await checkoutToUpdate(repo, plan.merge.into);
  const checkout = found && { path: found.path, gitDir: found.gitDir };
  const move = { ...plan, checkout };
  const [from, to] = endsOf(move);
  const { branch, into } = move.merge;
  const moved = new KumikiError('refused', `${into} moved just now, so nothing was changed.`);

  // Two notes: until the way is known to be clear, a crash must cost only the lock, and no file.
  await withIntent(repo, { ...move, lockOnly: true }, async () => {
    if (checkout) {
      await lockIndex(checkout.gitDir);
      if (!(await isAt(checkout, into, from))) throw moved;
      const carried = await requireClearWay(checkout.path, from, to, snapshot);
      if (carried.length > 0) {
        const commit = await recordCarried(checkout.path, from, carried);
        await setRef(repo.root, carriedRef(commit), commit);
        move.merge = { ...move.merge, carried: commit };
      }
    }
    await withIntent(repo, move, async () => {
      if (checkout) await updateCheckout(checkout, ...statesOf(move));
      const reason = `kumiki: ${move.kind === 'undo' ? 'undo the merge of' : 'merge'} ${branch}`;
      if (!(await moveRef(checkout?.path ?? repo.root, branchRef(into), to, from, reason))) {
        if (checkout) await rollBack(checkout, ...statesOf(move));
        throw moved;
      }
      await noteMove(repo, move);
    });
    if (checkout) await unlockIndex(checkout.gitDir);
  });
  const { carried } = move.merge;
  if (move.kind === 'undo' && checkout && carried) await deleteRef(repo.root, carriedRef(carried));
  return checkout?.path;
}

async function isAt({ path }: Place, branch: string, commit: string): Promise<boolean> {
  const [on, head] = await Promise.all([currentBranch(path), resolveCommit(path, 'HEAD')]);
  return on === branch && head === commit;
}

function updateCheckout(
  { path, gitDir }: Place,
  from: CheckoutState,
  to: CheckoutState,
): Promise<void> {
  return editIndex(gitDir, async (env) => {
    const restage = async (was: string, now: string): Promise<void> => {
      if (was !== now) await git(path, ['read-tree', '-m', '-i', was, now], { env });
    };
    await restage(from.index, from.files);
    // Without this, a file that was merely touched would stop the merge.
    await git(path, ['update-index', '-q', '--refresh'], { env, ok: [1] });
    await git(path, ['read-tree', '-m', '-u', '--no-recurse-submodules', from.files, to.files], {
      env,
    });
    await restage(to.files, to.index);
  });
}

/** Takes a move that was cut off to the old state, or to the new one if the branch had moved. */
export async function settleMove(repo: Repository, move: BranchMove, since: number): Promise<void> {
  const { checkout, merge } = move;
  const locked = checkout !== undefined && (await holdsIndexLock(checkout.gitDir));
  if (move.lockOnly) {
    if (checkout) await (locked ? unlockIndex : discardDraft)(checkout.gitDir);
    return;
  }
  const [from] = endsOf(move);
  const branchLock = join(repo.commonDir, `${branchRef(merge.into)}.lock`);
  await clearRefLocks([branchLock, reftableLock(repo.commonDir)], since);
  if (checkout) {
    await clearRefLocks([join(checkout.gitDir, 'HEAD.lock'), reftableLock(checkout.gitDir)], since);
  }

  const now = await resolveCommit(repo.root, branchRef(merge.into));
  const holdsMerge = now !== undefined && (await holdsCommit(repo.root, now, merge.after));
  if (holdsMerge === (move.kind === 'merge')) return noteMove(repo, move);

  if (!checkout || !(await exists(join(checkout.path, '.git')))) return;
  if (!(await isAt(checkout, merge.into, from))) return;
  await outwaitDraft(checkout.gitDir);
  if (!locked) await lockIndex(checkout.gitDir);
  await rollBack(checkout, ...statesOf(move));
  await unlockIndex(checkout.gitDir);
}
