import type { Task } from '../../../src/shared/task';
import { NO_USAGE } from '../../../src/shared/agent/usage';
import type { TeamView } from '../../../src/shared/views';

/** Tasks by id, from the fields that differ from a pending task's. `progress` is Kumiki's metadata. */
export function tasksOf(drafts): Map<string, Task> {
  const entries = Object.entries<Partial<Task>>(drafts);
  return new Map(
    entries.map(([id, { progress, ...fields }]) => [
      id,
      {
        id,
        subject: `Task ${id}`,
        description: '',
        status: 'pending',
        blockedBy: [],
        blocks: entries.filter(([, { blockedBy }]) => blockedBy?.includes(id)).map(([id]) => id),
        metadata: { kumiki: progress },
        ...fields,
      } as Task,
    ]),
  );
}

export function member(name, fields = {}) {
  const rest = { role: '', readOnly: false, planRequired: false, usage: NO_USAGE };
  return { name, state: 'working', color: 'teal', ...rest, ...fields };
}

export function teamOf(fields = {}): TeamView {
  return {
    id: 'shop',
    name: 'shop',
    source: 'kumiki',
    createdAt: 0,
    state: 'running',
    demo: false,
    draft: false,
    members: [member('alice')],
    formerMembers: [],
    requests: [],
    queuedMail: [],
    usage: NO_USAGE,
    taskUsage: {},
    damaged: [],
    ...fields,
  } as TeamView;
}
