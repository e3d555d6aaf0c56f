/** Finds a piece of work on a branch that may have been reset, rebased, squashed or reverted since. */
import { changesBetween } from './changes';
import { withParent } from './history';
import { commitsTouching, readCommits, revertsOf, type Commit } from './log';
import { withTrialMerges } from '../inspect/landed';
import { isAncestor, resolveCommit } from '../refs';
import { gitText } from '../run';
import type { Repository } from '../repository';

export interface CommitRange {
  from: string;
  to: string;
}

export interface LoggedCommit {
  parents: string[];
  /** The commits that its message says it reverts. */
  reverts: string[];
}

/** Past these the answer is no, which errs toward doing the work again. */
const CANDIDATES = 20;

/** The commits that `tip` holds and `base` does not, by id. */
export async function readCommitLog(
  cwd: string,
  base: string,
  tip: string,
): Promise<Map<string, LoggedCommit>> {
  const log = await readCommits(cwd, ['--ignore-missing', tip, `^${base}`]);
  return new Map(log.map((one) => [one.id, { parents: one.parents, reverts: revertsOf(one) }]));
}

/**
 * The commit of `tip` that holds `work` in another form. `newest` is where the branch was before it
 * was rewritten: a squash holds only the sum of the work and all that came after it.
 */
export async function rewrittenAs(
  repo: Repository,
  work: CommitRange,
  { tip, newest }: { tip: string; newest: string },
): Promise<string | undefined> {
  const { root } = repo;
  const [from, to, last] = await Promise.all(
    [work.from, work.to, newest].map((id) => resolveCommit(root, id)),
  );
  if (!from || !to || (await isAncestor(root, tip, from))) return undefined;
  const rebased = await rebasedAs(root, work, tip);
  if (rebased) return rebased;

  const ends = last && last !== to && (await isAncestor(root, to, last)) ? [to, last] : [to];
  const candidates = await candidatesFor(root, work, tip);
  return withTrialMerges(repo, async (merge) => {
    for (const candidate of candidates) {
      const tree = await gitText(root, ['rev-parse', `${candidate}^{tree}`]);
      const side = await withParent(root, candidate, from);
      for (const end of ends) if ((await merge([side, end])) === tree) return candidate;
    }
    return undefined;
  });
}

/** A rebase keeps each commit's author, date and subject, also where a conflict changed its lines. */
async function rebasedAs(
  cwd: string,
  { from, to }: CommitRange,
  tip: string,
): Promise<string | undefined> {
  const list = (end: string, start: string): Promise<Commit[]> =>
    readCommits(cwd, ['--topo-order', '--no-merges', end, `^${start}`]);
  const [own, fresh] = await Promise.all([list(to, from), list(tip, to)]);
  const copies = own.map(({ writtenAt, author, subject }) =>
    fresh.find(
      (one) =>
        one.writtenAt === writtenAt && one.author.email === author.email && one.subject === subject,
    ),
  );
  return copies.includes(undefined) ? undefined : copies[0]?.id;
}

/** The oldest first, as the same lines may have changed again since. */
async function candidatesFor(
  cwd: string,
  { from, to }: CommitRange,
  tip: string,
): Promise<string[]> {
  const commits = await commitsTouching(cwd, [tip, `^${to}`], await changesBetween(cwd, from, to));
  const oldest = commits.toReversed().slice(0, CANDIDATES);
  return [...new Set([...oldest.map(({ id }) => id), tip])];
}
