import { KumikiError } from '../../../../shared/errors';
import { graphOf, openBlockers } from '../../../../shared/graph';
import type { Task } from '../../../../shared/task';
import { changesBetween } from '../../../git/read/changes';
import { replay } from '../../../git/rewrite/replay';
import { taskRefs } from '../../tasks/board';
import type { TakeBack } from './journal';
import { nameOf, withChanges, type Line, type Step } from './line';
import { named, withoutUnmoved, type Rebuilt } from './plan';

function cannotUndo({ taskId }: TakeBack, why: string): KumikiError {
  return new KumikiError('refused', `#${taskId} stays taken back: ${why}`);
}

/** For what has landed since a take-back, and `fails` once that is undone. */
export function inTheWay(takeBack: TakeBack, step: Step, fails: string): KumikiError {
  const fix = step.task ? 'Take that back first.' : 'Take that off the team branch first.';
  return cannotUndo(takeBack, `${nameOf(step)} has landed since, and with both ${fails}. ${fix}`);
}

/** The team branch as it was before `takeBack`, with what has landed since on top. All or nothing. */
export async function planUndo(
  takeBack: TakeBack,
  { cwd, line, tasks, committer }: { cwd: string; line: Line; tasks: Task[]; committer: string },
): Promise<Rebuilt> {
  const { made, undo } = takeBack;
  const graph = graphOf(tasks);
  const redone = undo.restored.filter(({ task }) => graph.get(task.id)?.status === 'completed');
  if (redone.length > 0) {
    const ids = taskRefs(redone.map(({ task }) => task.id));
    throw cannotUndo(takeBack, `${ids} landed again since. Take that back first.`);
  }
  const restored = undo.restored.map(({ task }) => task);
  const then = graphOf([...tasks, ...restored]);
  const lacked = restored
    .flatMap((task) => (task.status === 'completed' ? openBlockers(task, then) : []))
    .filter((id) => then.has(id));
  if (lacked.length > 0) {
    throw cannotUndo(takeBack, `it builds on ${taskRefs(lacked)}. Bring that back first.`);
  }

  const ends = [line.start, ...line.steps.map(({ to }) => to)];
  const at = ends.indexOf(undo.before);
  if (at < 0 || made.some((commit) => ends.indexOf(commit) < 1)) {
    const why = `the team branch has been merged, pushed or rebuilt since. Undo any later take-back first. Its work is still in ${undo.after.slice(0, 7)}.`;
    throw cannotUndo(takeBack, why);
  }
  const { tip, places } = await replay(cwd, {
    patches: await withChanges(cwd, line.steps.slice(at)),
    onto: undo.after,
    differing: await changesBetween(cwd, undo.before, undo.after),
    committer,
    leavesOut: () => false,
    onConflict(step, files) {
      throw inTheWay(takeBack, step, `there is a conflict in ${named(files)}`);
    },
  });
  return withoutUnmoved({ line, tip, places });
}
