import { BUILTIN } from '../../../../shared/agent/engines';
import { openBlockers, type Graph } from '../../../../shared/graph';
import type { Task } from '../../../../shared/task';
import { taskRefs } from '../../tasks/board';
import type { Statuses } from '../../statuses';
import type { TeamConfig } from '../../../../shared/team';

export function describeTask(task: Task, all: Graph): string {
  const blockers = task.status === 'completed' ? [] : openBlockers(task, all);
  return [
    `#${task.id} [${task.status}] ${task.subject}`,
    task.owner && `(${task.owner})`,
    blockers.length > 0 && `blocked by ${taskRefs(blockers)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function describeMembers(config: TeamConfig, statuses: Statuses): string {
  const present = config.members.map(({ name, role, readOnly, engine }) => {
    const { state = 'idle', detail, taskId } = statuses.of(name) ?? {};
    const traits = [role, readOnly && 'read-only', engine !== BUILTIN && engine]
      .filter(Boolean)
      .join(', ');
    return `- ${name}${traits && ` (${traits})`}: ${state}${taskId ? ` on #${taskId}` : ''}${detail ? `. ${detail}` : ''}`;
  });
  const gone = config.formerMembers.map(({ name }) => `- ${name}: stopped`);
  return [...present, ...gone].join('\n');
}
