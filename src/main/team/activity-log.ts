import type { TeamEvent } from '../../shared/activity';
import type { Delta } from '../../shared/agent/log';
import type { TeamStore } from '../store/team-store';
import type { Background } from './background';

type Notice = Omit<Extract<TeamEvent, { type: 'notice' }>, 'type' | 'at'>;

/** What the user sees of a run as it goes. No caller waits for the write. */
export class ActivityLog {
  constructor(
    private readonly events: TeamStore['events'],
    private readonly background: Background,
    /** Shows output on its way in a member's chat log. It is not stored. */
    readonly stream: (member: string, delta: Delta) => void,
  ) {}

  log(event: TeamEvent): void {
    this.background.track(this.events.append(event));
  }

  notice(notice: Notice): void {
    this.log({ type: 'notice', at: Date.now(), ...notice });
  }

  /** Adds a step to a task's history. */
  record(taskId: string, by: string, text: string): void {
    this.log({ type: 'task', at: Date.now(), taskId, by, text });
  }
}
