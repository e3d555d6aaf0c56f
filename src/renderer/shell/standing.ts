import { plural } from '../../shared/format';
import { LEAD } from '../../shared/names';
import { userAwaitsRun } from '../../shared/resume';
import type { Task } from '../../shared/task';
import type { Outcome } from '../../shared/team';
import type { TeamView } from '../../shared/views';

export interface TaskCounts {
  done: number;
  running: number;
  total: number;
}

export interface Ending {
  tone: 'neutral' | 'accent' | 'success' | 'danger';
  title: string;
  next: string;
}

type Roster = Pick<TeamView, 'members'>;

export function countTasks({ tasks }: { tasks: ReadonlyMap<string, Task> }): TaskCounts {
  const counts = { done: 0, running: 0, total: tasks.size };
  for (const { status } of tasks.values()) {
    if (status === 'completed') counts.done++;
    if (status === 'in_progress') counts.running++;
  }
  return counts;
}

export const hasLead = ({ members }: Roster): boolean => members.some(({ name }) => name === LEAD);

/** What a team with no lead must be given before it can do anything. */
export function whatIsMissing(team: Roster, total: number): string | undefined {
  if (hasLead(team)) return undefined;
  const hasTeammate = team.members.length > 0;
  if (total === 0) return hasTeammate ? 'Draw the tasks' : 'Draw the tasks and add a teammate';
  return hasTeammate ? undefined : 'Add a teammate';
}

/** What a draft waits for. Nothing while it is starting, when it is still a draft for a moment. */
export function describeDraft(team: TeamView, total: number): string | undefined {
  if (team.state !== 'running') {
    return `${whatIsMissing(team, total) ?? 'Edit the tasks as you like'}, then press Start.`;
  }
  const lead = team.members.find(({ name }) => name === LEAD);
  return lead?.state === 'working' || lead?.state === 'waiting'
    ? 'The lead is drafting. No task begins until you press Start.'
    : undefined;
}

/** A finished run's outcome stays as it is when tasks are added later, so the tasks count too. */
export function isAllLanded({ state, outcome }: TeamView, { done, total }: TaskCounts): boolean {
  return state === 'ended' && outcome?.status === 'finished' && total > 0 && done === total;
}

/** A new run would find nothing to do: no task, no failed turn and nothing that the user sent. */
export function isOver(team: TeamView, counts: TaskCounts): boolean {
  return isAllLanded(team, counts) && team.outcome?.reason === undefined && !userAwaitsRun(team);
}

const UNFINISHED: Record<Exclude<Outcome['status'], 'finished'>, Ending> = {
  stalled: {
    tone: 'accent',
    title: 'The run could not go on.',
    next: 'Edit the tasks or send a message, and it continues.',
  },
  failed: { tone: 'danger', title: 'The run failed.', next: 'Resume once that is fixed.' },
  stopped: {
    tone: 'neutral',
    title: 'The run was stopped.',
    next: 'Resume, or a message, goes on where it left off.',
  },
  drafted: { tone: 'neutral', title: 'The draft is done.', next: 'Resume runs it.' },
};

/** How the last run ended, and the next step. `mergedInto` names the branch that it went to since. */
export function describeEnding(
  team: Roster,
  status: Outcome['status'],
  { done, total }: TaskCounts,
  mergedInto?: string,
): Ending {
  if (status !== 'finished') return UNFINISHED[status];
  if (total === 0) {
    const next = hasLead(team)
      ? 'Read the lead’s answer; a message continues it.'
      : 'A new task or a message continues it.';
    return { tone: 'neutral', title: 'The run ended with no tasks.', next };
  }
  if (done < total) {
    const hasTeammate = team.members.some(({ name }) => name !== LEAD);
    const next = hasTeammate ? 'Resume runs what is ready.' : 'Add a teammate to go on.';
    return {
      tone: 'neutral',
      title: `${plural(total - done, 'task is', 'tasks are')} left.`,
      next,
    };
  }
  if (mergedInto !== undefined) {
    const next = 'Clean up or undo in Worktrees.';
    return { tone: 'success', title: `Merged into ${mergedInto}.`, next };
  }
  const next = 'Your checkout changes only when you merge.';
  return { tone: 'success', title: 'Every task has landed.', next };
}
