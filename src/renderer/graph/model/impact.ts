import { can } from '../../../shared/capabilities';
import type { TaskEdit } from '../../../shared/contract/tasks';
import { taskBranch } from '../../../shared/names';
import type { Task } from '../../../shared/task';
import type { TeamView } from '../../../shared/views';
import type { Tasks } from './status';

/** What `edits` will do to running and landed tasks, a sentence or two each. Empty if nothing. */
export function impactOf(edits: readonly TaskEdit[], tasks: Tasks, team: TeamView): string[] {
  const effects = withReplacements(edits).map((edit) => {
    if (edit.op === 'restore') return onReplaced(edit.task, tasks, team);
    const task = 'id' in edit ? tasks.get(edit.id) : undefined;
    if (!task || task.status === 'pending') return undefined;
    if (!can(team).control) return onClaudeCodeTask(edit, task);
    return task.status === 'completed'
      ? onLanded(edit, task, tasks)
      : onRunning(edit, task, tasks, team);
  });
  return [...new Set(effects.filter((effect) => effect !== undefined))];
}

/**
 * Undoing a reopen, and redoing it, deletes the task only to restore it as it was, with its edges.
 * That is left as its `restore` alone.
 */
function withReplacements(edits: readonly TaskEdit[]): TaskEdit[] {
  const restored = new Set(edits.flatMap((edit) => (edit.op === 'restore' ? edit.task.id : [])));
  const replaced = new Set(
    edits.flatMap((edit) => (edit.op === 'delete' && restored.has(edit.id) ? edit.id : [])),
  );
  return edits.filter((edit) =>
    edit.op === 'delete' ? !replaced.has(edit.id) : !('after' in edit && replaced.has(edit.after)),
  );
}

export const deletesTask = (edits: readonly TaskEdit[]): boolean =>
  withReplacements(edits).some(({ op }) => op === 'delete');

function onReplaced({ id, status }: Task, tasks: Tasks, team: TeamView): string | undefined {
  const now = tasks.get(id);
  if (!now || now.status === 'pending') return undefined;
  const reopen: TaskEdit = { op: 'update', id, status: 'pending' };
  if (!can(team).control) return onClaudeCodeTask(reopen, now);
  if (now.status === 'completed') return onLanded(reopen, now, tasks);
  const stops = onRunning({ op: 'delete', id }, now, tasks, team);
  return status === 'completed' ? `${stops} It counts as landed again.` : stops;
}

const changesBrief = (edit: TaskEdit): boolean =>
  edit.op === 'update' && (edit.subject !== undefined || edit.description !== undefined);

function onRunning(edit: TaskEdit, task: Task, tasks: Tasks, team: TeamView): string | undefined {
  const [name, owner] = [`#${task.id}`, task.owner ?? 'Its owner'];
  const stops = `${owner} stops work on ${name}. The work so far is committed to ${taskBranch(team.name, task.id)}, which is kept`;
  switch (edit.op) {
    case 'delete':
      return `${stops}.`;
    case 'link':
      return tasks.get(edit.after)?.status === 'completed'
        ? `${name} is under way. It gets the code of #${edit.after} when it lands.`
        : `${name} is under way. ${owner} goes on, but it will not land until its new blocker has.`;
    case 'unlink':
      return `${name} is under way. It may now land without waiting for #${edit.after}.`;
    case 'update':
      if (edit.status === 'pending' || (edit.owner !== undefined && edit.owner !== task.owner)) {
        return `${stops}, and the next owner starts from it.`;
      }
      return changesBrief(edit)
        ? `${name} is under way. ${owner} is told of the change and goes on from the work so far.`
        : undefined;
    default:
      return undefined;
  }
}

function onLanded(edit: TaskEdit, task: Task, tasks: Tasks): string | undefined {
  const stays = `#${task.id} has landed, and its code stays on the team branch.`;
  switch (edit.op) {
    case 'delete':
      return `${stays} Only the task and its edges are deleted: use Take back to remove the code too.`;
    case 'link':
    case 'unlink':
      return `${stays} The edge only matters if the task is reopened.`;
    case 'update': {
      if (edit.status !== 'pending') {
        const isRecord = changesBrief(edit) || edit.owner !== undefined;
        return isRecord ? `${stays} Nobody works on it again unless you reopen it.` : undefined;
      }
      const holdsUp = task.blocks.some((id) => tasks.get(id)?.status !== 'completed');
      return `${stays} It goes back to be worked on${holdsUp ? ', and the unfinished tasks after it wait for it again' : ''}.`;
    }
    default:
      return undefined;
  }
}

function onClaudeCodeTask(edit: TaskEdit, task: Task): string {
  const state = task.status === 'completed' ? 'is done' : 'is under way';
  const change = edit.op === 'delete' ? 'is taken off' : 'changes in';
  return `#${task.id} ${state}. It ${change} Claude Code’s task list, but nobody is told and no code changes.`;
}
