import { randomUUID } from 'node:crypto';
import { withProgress, type Progress, type Task } from '../../../shared/task';
import type { Member } from '../../../shared/team';
import { wordingOf } from './rewording';

/** What an earlier attempt at a task leaves behind. */
const FRESH: Progress = {
  stage: undefined,
  waitsFor: undefined,
  landing: undefined,
  collisions: undefined,
  assignment: undefined,
  wording: undefined,
  completedAt: undefined,
  worktreeLost: undefined,
};

export const newAssignment = (owner: Member | undefined, task: Task): Progress => ({
  ...FRESH,
  ...(!owner?.readOnly && { begun: true }),
  assignment: `assignment:${randomUUID()}`,
  wording: { digest: wordingOf(task) },
  startedAt: Date.now(),
});

export function released(task: Task, owner?: string): Task {
  return withProgress({ ...task, status: 'pending', owner }, FRESH);
}
