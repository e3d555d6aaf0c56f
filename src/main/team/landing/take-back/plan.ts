/** Works out what the team branch becomes without a task, and who goes with it. It moves nothing. */
import type { Affected, Reach } from '../../../../shared/contract/take-back';
import { KumikiError } from '../../../../shared/errors';
import { byId, downstream, graphOf, upstream, type Graph } from '../../../../shared/graph';
import { failureOf, landedCommitOf, progressOf } from '../../../../shared/task';
import type { CheckResult, Task } from '../../../../shared/task';
import type { CommitRange } from '../../../git/read/rewritten';
import { PathSet, replay } from '../../../git/rewrite/replay';
import { noSuchTask } from '../../../store/tasks/batch';
import { taskRefs } from '../../tasks/board';
import { commitMessageOf } from '../commit-message';
import { nameOf, withChanges, type Line, type Step } from './line';

export interface Choice {
  taskId: string;
  delete: boolean;
}

/** A new end for the team branch. */
export interface Rebuilt {
  line: Line;
  tip: string;
  /** Where each step that becomes a new commit is then, in order. */
  places: Map<Step, CommitRange>;
}

export interface Plan extends Rebuilt {
  reach: Reach;
  /** For when a revert fails the check: each merged or pushed task's own commit, with the reverts. */
  suspects: () => Promise<Rebuilt['places']>;
}

interface Planning {
  cwd: string;
  line: Line;
  tasks: Task[];
  committer: string;
  /** By task: the check that failed once it was replayed. */
  failures: ReadonlyMap<string, CheckResult>;
}

type Cause = Pick<Affected, 'cause' | 'why' | 'newBlockers'>;

const FILES_NAMED = 5;

export async function planTakeBack(choice: Choice, planning: Planning): Promise<Plan> {
  const { cwd, line, tasks, committer, failures } = planning;
  const graph = graphOf(tasks);
  requireLanded(graph, choice.taskId);
  const out = new Leaving(graph, choice.taskId);
  const steps = await withChanges(cwd, line.steps);
  const inLine = new Set(steps.map(({ task }) => task?.id));
  // Newest first, as they are reverted.
  const fixed = tasks
    .filter((task) => landedCommitOf(task) && !inLine.has(task.id))
    .sort((a, b) => (progressOf(b).completedAt ?? 0) - (progressOf(a).completedAt ?? 0));
  const isOut = ({ task }: Pick<Step, 'task'>): boolean => !!task && out.causes.has(task.id);
  const revertsOf = (some: Task[]): Promise<Step[]> =>
    withChanges(
      cwd,
      some.map((task) => revertOf(task, fixed, committer)),
    );

  for (;;) {
    const known = out.causes.size;
    const reverts = await revertsOf(fixed.filter((task) => isOut({ task })));
    reverts.forEach(refuseMerge);
    const revertsBefore = (task: Task): Step[] =>
      reverts.filter((one) => one.task && fixed.indexOf(one.task) > fixed.indexOf(task));
    const staying = fixed.filter((task) => !isOut({ task }) && !progressOf(task).mergeIn);
    for (const task of staying) {
      const check = !isOut({ task }) && failures.get(task.id);
      if (check) out.add({ task }, 'check', revertsBefore(task), failureOf(check));
    }
    if (out.causes.size > known) continue;
    const patches = [...reverts, ...steps];
    const goneBefore = (step: Step): Step[] =>
      patches.slice(0, patches.indexOf(step)).filter(isOut);
    let stuck: { revert: Step; files: string[] } | undefined;
    const { tip, places } = await replay(cwd, {
      patches,
      onto: line.start,
      differing: [],
      committer,
      leavesOut(step) {
        if (step.isRevert || stuck) return stuck !== undefined;
        const check = step.task && !isOut(step) && failures.get(step.task.id);
        if (check) out.add(step, 'check', goneBefore(step), failureOf(check));
        return isOut(step);
      },
      onConflict(step, files) {
        if (step.isRevert) {
          stuck = { revert: step, files };
        } else if (step.task) {
          const gone = goneBefore(step);
          const touching = gone.filter((one) => touches(one, files));
          out.add(step, 'conflict', touching.length > 0 ? touching : gone, inFiles(files));
        } else {
          throw new KumikiError(
            'refused',
            `Without #${choice.taskId}, ${nameOf(step)} no longer applies (${named(files)}), so nothing was changed. It is no task's: take it off the team branch yourself, then try again.`,
          );
        }
      },
    });
    if (stuck) {
      const { revert, files } = stuck;
      const later = fixed.slice(0, revert.task ? fixed.indexOf(revert.task) : 0);
      const others = later.filter((task) => !isOut({ task }) && !progressOf(task).mergeIn);
      const inTheWay = (await revertsOf(others)).filter((one) => touches(one, files));
      for (const step of inTheWay) out.add(step, 'conflict', [revert], inFiles(files));
      if (inTheWay.length === 0) {
        throw new KumikiError(
          'refused',
          `${nameOf(revert)} cannot be reverted, as later commits that are no task's changed the same lines (${named(files)}). Nothing was changed: add a task that removes its work instead.`,
        );
      }
    }
    // One that has just gone out may have a dependent that was replayed before it, or is not in the line.
    if (out.causes.size > known) continue;
    const rebuilt = withoutUnmoved({ line, tip, places });
    const suspects = (): Promise<Rebuilt['places']> =>
      withReverts(staying.toReversed(), revertsBefore, planning);
    return { ...rebuilt, reach: reachOf(choice, graph, out, rebuilt), suspects };
  }
}

/** Leaves out a task that has no reverts before it, or conflicts with one. */
async function withReverts(
  tasks: Task[],
  revertsBefore: (task: Task) => Step[],
  { cwd, committer }: Planning,
): Promise<Rebuilt['places']> {
  const found: Rebuilt['places'] = new Map();
  for (const task of tasks) {
    const { landing } = progressOf(task);
    const patches = revertsBefore(task);
    const [revert] = patches;
    if (!landing || !revert) continue;
    const { tip, places } = await replay(cwd, {
      patches,
      onto: landing.to,
      differing: [],
      committer,
      leavesOut: () => false,
      onConflict: () => undefined,
    });
    if (places.size < patches.length) continue;
    found.set({ ...revert, ...landing, task, isRevert: false }, { from: landing.to, to: tip });
  }
  return found;
}

export function withoutUnmoved(rebuilt: Rebuilt): Rebuilt {
  return { ...rebuilt, places: new Map([...rebuilt.places].filter(([a, b]) => a.to !== b.to)) };
}

/** The tasks that go, each with all that wait for it. */
class Leaving {
  readonly causes = new Map<string, Cause>();

  constructor(
    private readonly graph: Graph,
    chosen: string,
  ) {
    this.#add(chosen, { cause: 'chosen', newBlockers: [] });
  }

  /** `step` turns out to need what some of `gone` did. */
  add(
    { task }: Pick<Step, 'task'>,
    cause: 'conflict' | 'check',
    gone: Step[],
    detail: string,
  ): void {
    if (!task) return;
    const needs = gone.flatMap((one) => one.task?.id ?? []).sort(byId);
    const implied = new Set(needs.flatMap((id) => [...upstream(this.graph, id)]));
    const newBlockers = needs.filter((id) => !implied.has(id));
    const what = cause === 'check' ? 'passes' : 'applies';
    const why = `It no longer ${what} without ${taskRefs(needs)}, though no edge said so. ${detail}`;
    this.#add(task.id, { cause, why, newBlockers });
  }

  #add(id: string, cause: Cause): void {
    this.causes.set(id, cause);
    const why = `It builds on #${id}.`;
    for (const other of downstream(this.graph, id)) {
      if (this.causes.has(other)) continue;
      this.causes.set(other, { cause: 'dependent', why, newBlockers: [] });
    }
  }
}

function reachOf(choice: Choice, graph: Graph, out: Leaving, { places }: Rebuilt): Reach {
  const deleted = new Set(
    choice.delete ? [choice.taskId, ...downstream(graph, choice.taskId)] : [],
  );
  const moved = [...places.keys()];
  const affected = [...out.causes].flatMap(([id, { newBlockers, ...cause }]): Affected[] => {
    const task = graph.get(id);
    const isDeleted = deleted.has(id);
    // One that has not begun simply goes on waiting.
    if (!task || (task.status === 'pending' && !isDeleted)) return [];
    const isReverted = moved.some((step) => step.isRevert && step.task === task);
    const left = newBlockers.filter((blocker) => !deleted.has(blocker));
    return [{ id, subject: task.subject, ...cause, newBlockers: left, isDeleted, isReverted }];
  });
  const replayed = moved.flatMap(({ task, isRevert }) => (task && !isRevert ? task : []));
  return {
    affected: [...affected.slice(0, 1), ...affected.slice(1).sort((a, b) => byId(a.id, b.id))],
    replayed: replayed.map(({ id }) => id),
    checked: replayed.filter((task) => progressOf(task).check).length,
  };
}

function requireLanded(graph: Graph, id: string): void {
  const status = graph.get(id)?.status;
  if (!status) throw noSuchTask(id);
  if (status === 'completed') return;
  throw new KumikiError('refused', `#${id} has not landed, so there is nothing to take back.`);
}

function revertOf(task: Task, landed: Task[], author: string): Omit<Step, 'changes'> {
  const { from = '', to = '' } = progressOf(task).landing ?? {};
  const subject = commitMessageOf(task).split('\n')[0];
  const commit = landedCommitOf(task);
  // git's own words would say that all of a squash is reverted, and so reopen its other tasks.
  const isShared = landed.some((other) => other !== task && landedCommitOf(other) === commit);
  const message = `Revert "${subject}"\n\nThis reverts ${isShared ? 'a part of ' : ''}commit ${commit}.`;
  return { from: to, to: from, task, author, message, merged: [], isRevert: true };
}

/** Its revert would undo that branch's work wherever the team's is merged. */
function refuseMerge(revert: Step): void {
  if (!revert.task || !progressOf(revert.task).mergeIn) return;
  throw new KumikiError(
    'refused',
    `${nameOf(revert)} only brought a branch in, and has been merged or pushed since, so it cannot be taken back. Nothing was changed.`,
  );
}

const touches = ({ changes }: Step, files: string[]): boolean =>
  new PathSet(changes).meets(files.map((file) => ({ name: Buffer.from(file).toString('latin1') })));

export const named = (files: string[]): string =>
  files.slice(0, FILES_NAMED).join(', ') + (files.length > FILES_NAMED ? ', …' : '');

const inFiles = (files: string[]): string => `Both change ${named(files)}.`;
