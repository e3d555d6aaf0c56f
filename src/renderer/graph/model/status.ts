import { can } from '../../../shared/capabilities';
import { isUnchecked } from '../../../shared/project/commands';
import { plural } from '../../../shared/format';
import { byId, downstream, openBlockers } from '../../../shared/graph';
import { sameName, USER } from '../../../shared/names';
import type { Request } from '../../../shared/request';
import { isTakenOff, progressOf, type Task } from '../../../shared/task';
import type { MemberView, TeamView } from '../../../shared/views';
import { idList } from './words';

export type Tasks = ReadonlyMap<string, Task>;

export type StatusKind =
  | 'needs-you'
  | 'review'
  | 'working'
  | 'queued'
  | 'checking'
  | 'stopped'
  | 'ready'
  | 'blocked'
  | 'landed';

export interface Status {
  kind: StatusKind;
  word: string;
  /** What it does, or what it waits for. */
  detail?: string;
  /** When the work began, while it goes on. */
  since?: number;
}

export function ownerOf({ owner }: Task, team: TeamView): MemberView | undefined {
  if (owner === undefined) return undefined;
  const isOwner = ({ name }: MemberView): boolean => sameName(name, owner);
  return team.members.find(isOwner) ?? team.formerMembers.find(isOwner);
}

/** The pending requests that the task waits for: its own, and those of its owner at work on it. */
export function requestsOf(task: Task, team: TeamView): Request[] {
  const owner = task.status === 'in_progress' ? ownerOf(task, team) : undefined;
  return team.requests.filter(
    ({ id, status, taskId }) =>
      status === 'pending' && (taskId === task.id || id === owner?.requestId),
  );
}

export function statusOf(task: Task, tasks: Tasks, team: TeamView): Status {
  if (task.status === 'completed') return finished(task, team);
  if (task.status === 'in_progress') return underWay(task, tasks, team);
  const blockers = openBlockers(task, tasks).sort(byId);
  if (blockers.length === 0 && isTakenOff(task)) {
    return { kind: 'needs-you', word: 'Needs you', detail: 'Taken off the team branch' };
  }
  if (blockers.length === 0) return { kind: 'ready', word: 'Ready', detail: delayOf(task, team) };
  const missing = blockers.filter((id) => !tasks.has(id));
  const detail =
    missing.length > 0 ? `Waits for missing ${idList(missing)}` : `Waits for ${idList(blockers)}`;
  return { kind: 'blocked', word: 'Blocked', detail };
}

function finished(task: Task, team: TeamView): Status {
  if (!can(team).land) return { kind: 'landed', word: 'Done' };
  const { stat } = progressOf(task);
  const detail = stat?.files ? `+${stat.added} −${stat.removed}` : 'No code change';
  return { kind: 'landed', word: isUnchecked(task) ? 'Landed unchecked' : 'Landed', detail };
}

function underWay(task: Task, tasks: Tasks, team: TeamView): Status {
  const { stage, waitsFor, startedAt, check } = progressOf(task);
  const owner = ownerOf(task, team);
  const request = requestsOf(task, team).find(({ target }) => target === USER);
  const holdsUp = (): string | undefined => {
    const held = [...downstream(tasks, task.id)].filter(
      (id) => tasks.get(id)?.status !== 'completed',
    );
    return held.length > 0 ? `Holds up ${plural(held.length, 'task')}` : undefined;
  };

  if (request && request.type !== 'review') {
    return { kind: 'needs-you', word: 'Needs you', detail: holdsUp() };
  }
  if (stage === 'review' || request) {
    const detail =
      request || !waitsFor ? (holdsUp() ?? 'Waits for your review') : 'With the reviewer';
    return { kind: 'review', word: 'In review', detail };
  }
  if (stage === 'checking') return { kind: 'checking', word: 'Checking' };
  if (stage === 'queued') return { kind: 'queued', word: 'Queued to land', detail: waitsFor };
  if (owner?.state === 'failed') {
    return { kind: 'needs-you', word: 'Needs you', detail: holdsUp() ?? owner.detail };
  }
  if (!can(team).control && team.state === 'ended' && !team.taskList) {
    return { kind: 'stopped', word: 'Stopped', detail: 'Its team has ended' };
  }
  if (owner?.state === 'stopped' && can(team).control) {
    return { kind: 'stopped', word: 'Stopped', detail: 'Goes on when resumed' };
  }
  if (owner?.interrupted) return { kind: 'stopped', word: 'Stopped', detail: owner.detail };
  const isHeld = owner?.state === 'waiting' || owner?.state === 'retrying';
  const doing = check?.passed === false ? 'Fixing a failed check' : task.activeForm;
  const detail = waitsFor ?? (isHeld ? owner.detail : undefined) ?? doing;
  return { kind: 'working', word: 'Working', detail, since: startedAt };
}

/** Why nobody has taken a task that is ready. */
function delayOf(task: Task, team: TeamView): string | undefined {
  if (!can(team).control) return undefined;
  if (progressOf(task).held) return 'The lead is still planning';
  if (team.state === 'paused') return 'The team is paused';
  if (team.draft || team.state === 'new') return 'Waits for Start';
  if (team.members.length === 0) return 'Waits for you to add a teammate';
  if (team.state !== 'running') return 'Waits for the team to resume';
  if (task.owner === undefined) return 'Waits for a free teammate';
  return ownerOf(task, team) ? 'Next in line' : 'Not on the team yet';
}
