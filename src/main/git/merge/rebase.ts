/** Puts a branch's commits in a line on top of the user's branch. It touches no checkout. */
import { mergeTree } from '../merge-tree';
import { shown } from '../names';
import { changesBetween } from '../read/changes';
import { commitsById, readCommits, type Commit } from '../read/log';
import { indexRecord, removalRecord } from '../read/status';
import { treeWith } from '../read/tree';
import { gitText } from '../run';
import type { MergePlan } from './plan';

/** A task's landing, which becomes one commit however many it was made of. */
export interface LandedRange {
  from: string;
  to: string;
  message: string;
}

export interface RebasedCommit {
  /** The commit that it is made from. */
  source: string;
  tree: string;
  message: string;
  author: Commit['author'];
}

type Step = Omit<RebasedCommit, 'tree'>;

/**
 * Oldest first. Each has the files that merging the branch up to there would give, so the last has
 * the very tree that was previewed and checked, and a merge of the base adds no commit. A file that
 * conflicts on the way is taken as it was resolved later.
 */
export async function rebasedCommits(
  cwd: string,
  plan: MergePlan,
  landings: LandedRange[] = [],
): Promise<RebasedCommit[]> {
  const commits: RebasedCommit[] = [];
  for (const step of await stepsOf(cwd, plan, landings)) {
    const next = commits[0]?.tree;
    commits.unshift({
      ...step,
      tree: next ? await treeAt(cwd, plan, step.source, next) : plan.tree,
    });
  }
  const start = await gitText(cwd, ['rev-parse', `${plan.base}^{tree}`]);
  return commits.filter(({ tree }, at) => tree !== (commits[at - 1]?.tree ?? start));
}

async function treeAt(
  cwd: string,
  { ours }: MergePlan,
  commit: string,
  next: string,
): Promise<string> {
  const { tree, conflicts } = await mergeTree(cwd, ours, commit);
  if (conflicts.length === 0) return tree;
  const records = (await changesBetween(cwd, tree, next))
    .filter(({ name }) => conflicts.includes(shown(name)))
    .map(({ name, after }) => (after ? indexRecord(after) : removalRecord(name, tree)));
  return treeWith(cwd, tree, records);
}

/** Newest first, from landing to landing, and along first parents where there is none. */
async function stepsOf(
  cwd: string,
  { tip, ours }: MergePlan,
  landings: LandedRange[],
): Promise<Step[]> {
  const log = commitsById(await readCommits(cwd, [tip, `^${ours}`, '--']));
  const steps: Step[] = [];
  for (let commit = log.get(tip); commit;) {
    const { id: source, parents, author } = commit;
    const landing = landings.find(({ to }) => to === source);
    const isOneCommit = !landing || parents.join() === landing.from;
    steps.push({ source, message: isOneCommit ? commit.message : landing.message, author });
    commit = log.get(landing?.from ?? parents[0] ?? '');
  }
  return steps;
}
