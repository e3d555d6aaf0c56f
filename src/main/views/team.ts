import type { TeamEvent } from '../../shared/activity';
import type { TaskEdit } from '../../shared/contract/tasks';
import type { LogEntry, LogPage } from '../../shared/agent/log';
import type { Mail } from '../../shared/messages/mail';
import type { Task } from '../../shared/task';
import type { TeamSummary, TeamView } from '../../shared/views';
import type { TaskStore } from '../store/tasks/store';
import type { Stop } from '../store/watch';
import type { Applied, EditRules } from '../team/tasks/editor';
import type { Request } from '../../shared/request';
import type { TeamStore } from '../store/team-store';

export interface Activity {
  events: TeamEvent[];
  /** Delivered mail. */
  mail: Mail[];
}

/** A team as the window and the command line see it, whichever program runs it. */
export interface Team {
  readonly id: string;
  readonly layoutFile: string;

  summary(): Promise<TeamSummary>;
  /** With `promptly`, what takes long to read may be missing; a watch hears when it is there. */
  view(options?: { promptly: boolean }): Promise<TeamView>;
  damaged(): Promise<TeamView['damaged']>;
  /** A task is the same object for as long as it does not change. */
  tasks(): Promise<Task[]>;
  task(id: string): Promise<Task>;
  requests(): Promise<Request[]>;
  activity(): Promise<Activity>;
  /** Gives a function that reads what has been added since its last call. */
  followActivity(): Promise<() => Promise<Activity>>;
  /** Hears that any of the above may have changed. */
  watch(listener: () => void): Promise<Stop>;

  readLog(member: string, range: { before?: string; limit?: number }): Promise<LogPage>;
  watchLog(
    member: string,
    listener: (entries: LogEntry[]) => void,
  ): Promise<{ page: LogPage; stop: Stop }>;

  /** Refuses edits that this team cannot take. */
  forEditing(edits: TaskEdit[]): Promise<{ store: TaskStore; rules: EditRules }>;
  /** `madeWork`: tasks were added or became ready. */
  edited(applied: Applied[], madeWork: boolean): Promise<void>;
  send(to: string, text: string): Promise<Mail[]>;
  /** Refuses unless Kumiki runs this team. */
  forControl(): TeamStore;
  claim(owner: string): Promise<Task>;
}
