/** Finds a piece of work on a branch that may have been reset, rebased, squashed or reverted since. */
import { withParent } from './history';
import { withTrialMerges } from '../inspect/landed';
import { isAncestor, resolveCommit } from '../refs';
import { gitLines, gitRawFields, gitText } from '../run';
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
const FILES = 200;

/** The commits that `tip` holds and `base` does not, by id. */
export async function readCommitLog(
  cwd: string,
  base: string,
  tip: string,
): Promise<Map<string, LoggedCommit>> {
  const format = ['--no-commit-header', '--format=%x00%H %P%n%b'];
  const text = await gitText(cwd, ['rev-list', '--ignore-missing', ...format, tip, `^${base}`]);
  const log = new Map<string, LoggedCommit>();
  for (const record of text.split('\0').slice(1)) {
    const [id = '', ...parents] = (record.split('\n')[0] ?? '').trim().split(' ');
    const reverts = record.match(/(?<=^This reverts commit )[0-9a-f]{40,}/gm) ?? [];
    log.set(id, { parents, reverts });
  }
  return log;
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
  const list = async (end: string, start: string): Promise<{ id: string; key: string }[]> => {
    const format = ['--no-merges', '--no-commit-header', '--format=%H %at %ae %s'];
    const lines = await gitLines(cwd, ['rev-list', '--topo-order', ...format, end, `^${start}`]);
    return lines.map((line) => ({ id: line.split(' ')[0] ?? '', key: line.replace(/^\S+/, '') }));
  };
  const [own, fresh] = await Promise.all([list(to, from), list(tip, to)]);
  if (!own.every(({ key }) => fresh.some((one) => one.key === key))) return undefined;
  return fresh.find(({ key }) => key === own[0]?.key)?.id;
}

/** The oldest first, as the same lines may have changed again since. */
async function candidatesFor(
  cwd: string,
  { from, to }: CommitRange,
  tip: string,
): Promise<string[]> {
  const names = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to];
  const files = (await gitRawFields(cwd, names)).filter((name) => !/[\r\n]/.test(name));
  const input = Buffer.from(
    [tip, `^${to}`, '--', ...files.slice(0, FILES), ''].join('\n'),
    'latin1',
  );
  const args = ['--literal-pathspecs', 'rev-list', '--full-history', '--reverse', '--stdin'];
  return [...new Set([...(await gitLines(cwd, args, { input })).slice(0, CANDIDATES), tip])];
}
