import { createContext, use } from 'react';
import { create } from 'zustand';
import type { OutputOf } from '../../shared/contract';
import { messageOf } from '../../shared/errors';
import type { Task } from '../../shared/task';
import type { MemberView, TeamView } from '../../shared/views';
import { callApi, onEvent } from './bridge';
import { closeSide } from './layout';
import { share } from './share';

interface TeamState {
  /** The open team. */
  id?: string;
  /** Absent while it loads. */
  view?: TeamView;
  /** A task that did not change keeps its identity. */
  tasks: ReadonlyMap<string, Task>;
  /** The cards' places set by hand, as they were when it was opened. */
  positions?: OutputOf<'layout.read'>;
  /** Why it could not be opened. */
  problem?: string;
}

const LAST_TEAM = 'last-team';

export const useTeam = create<TeamState>(() => ({ tasks: new Map() }));

/** The frame provides these once the team has loaded. */
export const TeamViewContext = createContext<TeamView | undefined>(undefined);
export const TeamIdContext = createContext<string | undefined>(undefined);

export function useTeamView(): TeamView {
  const view = use(TeamViewContext);
  if (!view) throw new Error('No team is open.');
  return view;
}

export function useTeamId(): string {
  const id = use(TeamIdContext);
  if (id === undefined) throw new Error('No team is open.');
  return id;
}

/** A present or former member, or a reviewer, of the open team. */
export function useMember(name: string | undefined): MemberView | undefined {
  const named = (member: MemberView): boolean => member.name === name;
  return useTeam(
    ({ view }) =>
      view?.members.find(named) ??
      view?.formerMembers.findLast(named) ??
      view?.reviewers?.find(named),
  );
}

export function lastTeam(): string | null {
  return localStorage.getItem(LAST_TEAM);
}

function applyView(view: TeamView): void {
  useTeam.setState((state) => ({ view: share(state.view, view) }));
}

function applyTasks(changed: Task[], removed: string[]): void {
  const tasks = new Map(useTeam.getState().tasks);
  for (const task of changed) tasks.set(task.id, share(tasks.get(task.id), task));
  for (const id of removed) tasks.delete(id);
  useTeam.setState({ tasks });
}

/** Changes that overtook the answer to `team.watch`, to be applied on top of it. */
let early: (() => void)[] | undefined;

function whenLoaded(team: string, apply: () => void): void {
  if (team !== useTeam.getState().id) return;
  if (early) early.push(apply);
  else apply();
}

onEvent('team', ({ team, view }) => whenLoaded(team, () => applyView(view)));
onEvent('tasks', ({ team, changed, removed }) =>
  whenLoaded(team, () => applyTasks(changed, removed)),
);

export function closeTeam(): void {
  const { id } = useTeam.getState();
  early = undefined;
  closeSide();
  useTeam.setState({ tasks: new Map() }, true);
  // A team that is gone has no watch left to end.
  if (id !== undefined) callApi('team.unwatch', { team: id }).catch(() => undefined);
}

let opening = Promise.resolve();

/** Answers once the team is shown, or its problem is. */
export function openTeam(id: string): Promise<void> {
  const open = useTeam.getState();
  if (open.id !== id || open.problem !== undefined) opening = loadTeam(id);
  return opening;
}

async function loadTeam(id: string): Promise<void> {
  closeTeam();
  const waiting: typeof early = (early = []);
  useTeam.setState({ id });
  localStorage.setItem(LAST_TEAM, id);

  const loaded = await Promise.all([
    callApi('team.watch', { team: id }),
    callApi('layout.read', { team: id }),
  ]).then(
    ([{ view, tasks }, positions]) => ({
      view,
      positions,
      tasks: new Map(tasks.map((task) => [task.id, task])),
    }),
    (error: unknown) => ({ problem: messageOf(error) }),
  );
  if (early !== waiting) return;
  early = undefined;
  useTeam.setState(loaded);
  for (const apply of waiting) apply();
}
