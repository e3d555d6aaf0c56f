/** How much of a branch another holds, also where a squash or a rebase left no trace in its history. */
import type { PastMerge } from '../../../shared/contract/git/merge';
import { commitTree } from '../commit/commit-all';
import type { Change } from '../read/changes';
import { withParent } from '../read/history';
import { readCommits, revertsOf, type Commit } from '../read/log';
import { isAncestor, mergeBase } from '../refs';
import type { Repository } from '../repository';
import { changesOfEach } from '../rewrite/read-commits';
import { withTrialMerges } from './landed';

export interface MergedPart {
  /** The newest commit of the branch whose work the other holds, with all that came before it. */
  upTo: string;
  /** The other's commit that has that work. It is `upTo` itself if their history says so. */
  holder: string;
  /** What a rebase made of each commit. */
  copies?: Map<string, string>;
}

/** What a rebase or a cherry-pick keeps, also where a conflict changed the lines. */
const keyOf = ({ writtenAt, subject }: Commit): string => `${writtenAt} ${subject}`;

/** Any other shares its key only by chance. */
const isRewritten = ({ writtenAt, committedAt }: Commit): boolean => writtenAt !== committedAt;

/** Past these the answer is that less was merged, which loses nothing. */
const OWN_COMMITS = 200;
const THEIR_COMMITS = 2000;
const TRIALS = 20;
const TRIALS_EACH = 4;

/** Undefined if the commits share no history. `past` are the merges that Kumiki made itself. */
export async function findMergedPart(
  repo: Repository,
  { tip, into }: { tip: string; into: string },
  past: PastMerge[],
): Promise<MergedPart | undefined> {
  const { root } = repo;
  const fork = await mergeBase(root, into, tip);
  if (!fork || fork === tip) return fork ? { upTo: tip, holder: tip } : undefined;
  const [own, theirs] = await Promise.all([logOf(root, tip, into), logOf(root, into, tip)]);
  const reverted = revertedAmong(theirs);
  const standing = theirs.filter(({ id }) => !reverted.has(id));
  const stands = new Set(standing.map(({ id }) => id));

  const byKey = new Map(standing.map((commit) => [keyOf(commit), commit]));
  const copies = new Map<string, string>();
  // Oldest first: a commit is merged if it has a copy, and all before it are.
  const unmerged = new Set<string>();
  let found: Omit<MergedPart, 'copies'> = { upTo: fork, holder: fork };
  for (const commit of own.toReversed()) {
    const { id, parents } = commit;
    const key = keyOf(commit);
    const copy = byKey.get(key);
    if (copy) copies.set(id, copy.id);
    // Two tasks may have one subject, and land in the same second.
    byKey.delete(key);
    const made = past.findLast((merge) => merge.tip === id && stands.has(merge.after));
    const isCopied = copy && isRewritten(copy) && !parents.some((one) => unmerged.has(one));
    const holder = made?.after ?? (isCopied && copy.id);
    if (holder) found = { upTo: id, holder };
    else unmerged.add(id);
  }

  // Only those that have the fork can be compared with it.
  const sinceFork = new Set(descendantsOf(fork, own));
  const later = descendantsOf(found.upTo, own).filter((commit) => sinceFork.has(commit));
  const byContent = await findByContent(
    repo,
    { fork, known: found.upTo },
    later.slice(0, OWN_COMMITS),
    standing,
  );
  return { ...(byContent ?? found), copies };
}

/** The files of `into`, in a commit whose history says what it holds, so that a merge starts there. */
export async function withMergedPart(
  cwd: string,
  into: string,
  upTo: string,
  message = 'Note what has been merged',
): Promise<string> {
  if (await isAncestor(cwd, upTo, into)) return into;
  return commitTree(cwd, { tree: `${into}^{tree}`, parents: [upTo, into], message });
}

/** Newest first, and no commit after one of its parents. */
function logOf(cwd: string, tip: string, notIn: string): Promise<Commit[]> {
  return readCommits(cwd, ['--topo-order', tip, `^${notIn}`, '--']);
}

/** A revert that was itself reverted does not count. */
function revertedAmong(log: Commit[]): Set<string> {
  const reverted = new Set<string>();
  for (const commit of log) {
    if (!reverted.has(commit.id)) for (const one of revertsOf(commit)) reverted.add(one);
  }
  return reverted;
}

function descendantsOf(commit: string, log: Commit[]): Commit[] {
  const reached = new Set([commit]);
  for (const { id, parents } of log.toReversed()) {
    if (parents.some((parent) => reached.has(parent))) reached.add(id);
  }
  return log.filter(({ id }) => id !== commit && reached.has(id));
}

/** The newest of `own`, which follow `known`, that one of `theirs` holds. Both lists are newest first. */
async function findByContent(
  repo: Repository,
  { fork, known }: { fork: string; known: string },
  own: Commit[],
  theirs: Commit[],
): Promise<MergedPart | undefined> {
  if (own.length === 0 || (theirs.length === 0 && !own.some(isMerge))) return undefined;
  const candidates = theirs.toReversed().slice(0, THEIR_COMMITS);
  const line = [...own.map(({ id }) => id), known];
  const ranges = [
    ...line.map((to) => ({ from: fork, to })),
    ...candidates.map(({ id, parents: [from = id] }) => ({ from, to: id })),
  ];
  const changed = await changesOfEach(repo.root, ranges);
  const changes = new Map(ranges.map(({ to }, at) => [to, changed[at] ?? []]));
  let trials = TRIALS;
  return withTrialMerges(repo, async (merge) => {
    // A commit that only takes earlier work away adds nothing either, to a holder of that work.
    async function holdsRemovals(
      holder: Commit,
      upTo: string,
      earlier: string[],
    ): Promise<boolean> {
      for (const from of earlier.slice(0, TRIALS_EACH)) {
        const side = await withParent(repo.root, holder.id, from);
        if ((await merge([side, upTo])) !== holder.tree) return false;
      }
      return true;
    }

    for (const [at, commit] of own.entries()) {
      const upTo = commit.id;
      const work = changes.get(upTo) ?? [];
      // Having taken in the other branch, it has nothing left of its own.
      if (work.length === 0 && isMerge(commit)) return { upTo, holder: fork };
      const wanted = new Map(work.map((change) => [change.name, version(change)]));
      const { same, touching } = holdersOf(wanted, candidates, changes);
      const mayBeRemoved = (change: Change): boolean =>
        same ? !wanted.has(change.name) : wanted.get(change.name) !== version(change);
      const earlier = line.slice(at + 1).filter((id) => changes.get(id)?.some(mayBeRemoved));
      for (const holder of same ? [same] : touching.slice(0, TRIALS_EACH)) {
        const addsNothing =
          same ?? (trials-- > 0 && (await merge([holder.id, upTo])) === holder.tree);
        if (addsNothing && (await holdsRemovals(holder, upTo, earlier))) {
          return { upTo, holder: holder.id };
        }
      }
    }
    return undefined;
  });
}

const isMerge = ({ parents }: Commit): boolean => parents.length > 1;
const version = ({ after }: Change): string => `${after?.mode} ${after?.id}`;

/** Of `candidates`, oldest first: one that wrote the very versions that are `wanted`, or the likeliest to hold them. */
function holdersOf(
  wanted: Map<string, string>,
  candidates: Commit[],
  changes: Map<string, Change[]>,
): { same?: Commit; touching: Commit[] } {
  const [untouched, differing] = [new Set(wanted.keys()), new Set(wanted.keys())];
  const touching: Commit[] = [];
  for (const candidate of candidates) {
    const met = (changes.get(candidate.id) ?? []).filter(({ name }) => wanted.has(name));
    for (const change of met) {
      untouched.delete(change.name);
      if (wanted.get(change.name) === version(change)) differing.delete(change.name);
      else differing.add(change.name);
    }
    if (met.length === 0 || untouched.size > 0) continue;
    // Two commits on different lines of history may each have half of it.
    if (differing.size === 0 && met.length === wanted.size) return { same: candidate, touching };
    if (differing.size === 0) touching.unshift(candidate);
    else touching.push(candidate);
  }
  return { touching };
}
