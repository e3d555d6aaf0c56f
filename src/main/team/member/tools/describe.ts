import { openBlockers } from '../../../../shared/graph';
import type { Task } from '../../../../shared/task';
import { taskRefs } from '../../tasks/board';
import type { Run } from '../../run/run';

export function describeTask(run: Run, task: Task): string {
  const blockers = task.status === 'completed' ? [] : openBlockers(task, run.board.tasks);
  return [
    `#${task.id} [${task.status}] ${task.subject}`,
    task.owner && `(${task.owner})`,
    blockers.length > 0 && `blocked by ${taskRefs(blockers)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function describeMembers(run: Run): string {
  const present = run.config.members.map(({ name, role, readOnly }) => {
    const { state = 'idle', detail, taskId } = run.members.get(name)?.status.current ?? {};
    const traits = [role, readOnly && 'read-only'].filter(Boolean).join(', ');
    return `- ${name}${traits && ` (${traits})`}: ${state}${taskId ? ` on #${taskId}` : ''}${detail ? `. ${detail}` : ''}`;
  });
  const gone = run.config.formerMembers.map(({ name }) => `- ${name}: stopped`);
  return [...present, ...gone].join('\n');
}
