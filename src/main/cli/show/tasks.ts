import { isUnchecked } from '../../../shared/project/commands';
import { plural } from '../../../shared/format';
import { commentLines } from '../../../shared/git/comments';
import { markLines } from '../../../shared/git/marks';
import { landedCommitOf, progressOf, type Task } from '../../../shared/task';
import { color, facts, indent, lines, oneLine, table } from '../text';

const ids = (list: string[]): string => list.map((id) => `#${id}`).join(', ');

function statusOf(task: Task, completed: ReadonlySet<string>): string {
  if (isUnchecked(task)) return `${color.green('completed')}, ${color.yellow('unchecked')}`;
  if (task.status === 'completed') return color.green('completed');
  if (task.status === 'in_progress') return color.cyan(progressOf(task).stage ?? 'in progress');
  return task.blockedBy.every((id) => completed.has(id)) ? 'ready' : color.dim('blocked');
}

export function showTasks(tasks: Task[]): string {
  if (tasks.length === 0) return 'No tasks.';
  const completed = new Set(
    tasks.filter((task) => task.status === 'completed').map(({ id }) => id),
  );
  return table(
    tasks.map((task) => [
      `#${task.id}`,
      statusOf(task, completed),
      task.owner ?? '',
      ids(task.blockedBy),
      task.subject,
    ]),
    ['TASK', 'STATUS', 'OWNER', 'AFTER', 'SUBJECT'],
  );
}

export function taskTitle(task: Task): string {
  return `#${task.id} ${oneLine(task.subject)}`;
}

export function showTask(task: Task): string {
  const { note, check, marks, stat, waitsFor, takenBack, agentReviews = [] } = progressOf(task);
  return lines(
    color.bold(taskTitle(task)),
    facts({
      Status: task.status.replace('_', ' '),
      Owner: task.owner,
      After: ids(task.blockedBy),
      Blocks: ids(task.blocks),
      'Waits for': waitsFor,
      'Taken back': takenBack && (takenBack.why ?? 'by you'),
      Reason: takenBack?.reason,
      Commit: landedCommitOf(task)?.slice(0, 7),
      Changes: stat && `${plural(stat.files, 'file')}, +${stat.added} -${stat.removed}`,
      Check: isUnchecked(task)
        ? 'unchecked'
        : check &&
          `${check.step ? 'its setup, ' : ''}${check.command} ${check.passed ? 'passed' : 'failed'}`,
    }),
    ...markLines(marks).map(oneLine),
    task.description !== '' && `\n${indent(task.description)}`,
    ...agentReviews.map(({ summary, findings, failure }, index) => {
      const said = lines(failure ?? (summary || undefined), ...commentLines(findings));
      return `\n${color.dim(`Review ${index + 1}`)}\n${indent(said || 'No findings.')}`;
    }),
    note !== undefined && `\n${color.dim('Note')}\n${indent(note)}`,
  );
}
