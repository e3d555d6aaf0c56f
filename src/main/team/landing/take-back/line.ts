/** The end of the team branch that may be written anew. */
import { progressOf, type Task } from '../../../../shared/task';
import type { TeamConfig } from '../../../../shared/team';
import type { CommitRange } from '../../../git/read/rewritten';
import type { Repository } from '../../../git/repository';
import { changesOfEach, unpublishedCommits } from '../../../git/rewrite/read-commits';
import type { Patch } from '../../../git/rewrite/replay';
import { readMerged } from '../../merged';
import { commitMessageOf } from '../commit-message';

/** A task's landing, or a commit that is no task's. */
export interface Step extends Patch {
  task?: Task;
}

export interface Line {
  tip: string;
  /** Where the first step starts. It and all before it stay as they are. */
  start: string;
  /** Oldest first. */
  steps: Omit<Step, 'changes'>[];
}

/** It reaches back to what has been merged or pushed, or what the user has rewritten themselves. */
export async function readLine(
  repo: Repository,
  team: TeamConfig,
  tasks: Task[],
  tip: string,
): Promise<Line> {
  const merged = await readMerged(repo, team);
  const kept = tasks.flatMap((task) => progressOf(task).keptIn ?? []);
  const fixed = [team.baseCommit, team.pushed, merged?.upTo, ...kept];
  const commits = await unpublishedCommits(repo.root, tip, [
    ...new Set(fixed.filter((name) => name !== undefined)),
  ]);
  const landers = new Map(
    tasks.map((task) => [task.status === 'completed' && progressOf(task).landing?.to, task]),
  );

  const steps: Line['steps'] = [];
  let to = tip;
  for (let commit = commits.get(to); commit?.parents[0]; commit = commits.get(to)) {
    const [parent, ...others] = commit.parents;
    const task = landers.get(to);
    const { landing, mergeIn } = task ? progressOf(task) : {};
    const from = landing?.from ?? parent;
    // A team of an earlier release landed a task as several commits, or with a merge.
    const isWhole = from === parent && (!task || !!mergeIn || others.length === 0);
    steps.push({
      from,
      to,
      task,
      author: commit.author,
      message: task && !isWhole ? commitMessageOf(task) : commit.message,
      merged: isWhole ? others : mergeIn ? [mergeIn] : [],
    });
    to = from;
  }
  return { tip, start: to, steps: steps.reverse() };
}

export async function withChanges<T extends CommitRange>(
  cwd: string,
  ranges: T[],
): Promise<(T & Pick<Patch, 'changes'>)[]> {
  const changes = await changesOfEach(cwd, ranges);
  return ranges.map((range, at) => ({ ...range, changes: changes[at] ?? [] }));
}

/** In a message. */
export function nameOf({ task, to, message }: Omit<Step, 'changes'>): string {
  return task ? `#${task.id}` : `the commit ${to.slice(0, 7)} (${message.split('\n')[0]})`;
}
