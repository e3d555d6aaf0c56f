/** Turns a rebuilt end of the team branch into what the journal stores. */
import { taskBranch } from '../../../../shared/names';
import { progressOf, type CheckResult, type Task } from '../../../../shared/task';
import type { TeamConfig } from '../../../../shared/team';
import type { Rewrite } from './journal';
import type { Plan, Rebuilt } from './plan';

const NO_EDITS = { returned: [], deleted: [], restored: [] };

/** The tasks that stay landed follow their commits, and so do their branches. */
export function movesOf(
  team: string,
  { line, tip, places }: Rebuilt,
  resultFor: (commit: string) => CheckResult | undefined,
): Rewrite {
  const replayed = [...places].flatMap(([{ task, isRevert, to }, landing]) =>
    task && !isRevert ? { id: task.id, landing, old: to } : [],
  );
  return {
    ...NO_EDITS,
    before: line.tip,
    after: tip,
    moved: replayed.map(({ id, landing }) => ({ id, landing, check: resultFor(landing.to) })),
    branches: replayed.map(({ id, landing, old }) => ({
      name: taskBranch(team, id),
      from: old,
      to: landing.to,
    })),
  };
}

interface Circumstances {
  team: TeamConfig;
  tasks: ReadonlyMap<string, Task>;
  /** Where the team's branches are, by name. */
  branches: ReadonlyMap<string, string>;
  failures: ReadonlyMap<string, CheckResult>;
  reason?: string;
}

/** A take-back, given its `moves`, and what undoes it. */
export function takeBackOf(
  { reach: { affected } }: Plan,
  moves: Rewrite,
  { team, tasks, branches, failures, reason }: Circumstances,
): Record<'rewrite' | 'undo', Rewrite> {
  const of = affected[0]?.id ?? '';
  const all = affected.flatMap((one) => {
    const task = tasks.get(one.id);
    return task ? { ...one, task } : [];
  });
  const returning = all.filter(({ isDeleted }) => !isDeleted);
  // One that had landed starts afresh. A deleted task's branch stays, as it always does.
  const dropped = returning.flatMap(({ task }) => {
    const name = taskBranch(team.name, task.id);
    return task.status === 'completed' && branches.has(name)
      ? { name, from: branches.get(name) }
      : [];
  });
  const rewrite: Rewrite = {
    ...moves,
    branches: [...moves.branches, ...dropped],
    deleted: all.filter(({ isDeleted }) => isDeleted).map(({ id }) => id),
    returned: returning.map(({ id, task, why, newBlockers }) => {
      const work = task.status === 'completed' ? progressOf(task).landing : undefined;
      const isOnTeam = team.members.some(({ name }) => name === task.owner);
      const takenBack = { of, why, reason, work };
      const owner = isOnTeam ? task.owner : undefined;
      return { id, owner, newBlockers, takenBack, check: failures.get(id) };
    }),
  };
  const undo: Rewrite = {
    ...NO_EDITS,
    before: rewrite.after,
    after: rewrite.before,
    branches: rewrite.branches.map(({ name, from, to }) => ({ name, from: to, to: from })),
    moved: moves.moved.flatMap(({ id }) => {
      const task = tasks.get(id);
      const { landing, check } = task ? progressOf(task) : {};
      return landing ? { id, landing, check } : [];
    }),
    restored: all.map(({ task, newBlockers }) => ({ task, newBlockers })),
  };
  return { rewrite, undo };
}
