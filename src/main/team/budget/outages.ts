import { engineTitle, outsideEngines } from '../../../shared/agent/engines';
import type { MemberStatus } from '../../../shared/activity';
import type { EngineEvent } from '../../engines/engine';
import type { ActivityLog } from '../activity-log';
import type { Changes } from '../changes';

type Unavailable = Extract<EngineEvent, { type: 'unavailable' }>;

/** How long a member waits between tries. One that is turned away costs nothing. */
const PAUSES_MS = {
  'signed-out': { first: 5000, most: 60_000 },
  'plan-limit': { first: 60_000, most: 15 * 60_000 },
};
/** A timer stands still while the machine sleeps, so the clock is read this often. */
const LOOK_MS = 30_000;

interface Outage {
  detail: string;
  tries: number;
  retryAt: number;
  timer?: NodeJS.Timeout;
}

function describe(engine: string, { why, resetsAt }: Unavailable): string {
  const title = engineTitle(engine);
  if (why === 'signed-out') {
    const signIn = outsideEngines({}).find(({ name }) => name === engine)?.signIn;
    return `${title} is signed out${signIn ? `: sign in with \`${signIn}\`` : ''}`;
  }
  if (resetsAt === undefined || resetsAt <= Date.now()) return `${title} is at its plan’s limit`;
  // The reader may be in another zone than this machine.
  const time = new Date(resetsAt).toLocaleString('en-US', {
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
    timeZoneName: 'short',
  });
  return `${title} is at its plan’s limit until ${time}`;
}

/** The members whose engine is signed out or at a plan's limit, and when each tries again. */
export class Outages {
  readonly #byMember = new Map<string, Outage>();

  constructor(
    private readonly activity: Pick<ActivityLog, 'notice'>,
    private readonly changes: Changes,
    closing: AbortSignal,
  ) {
    closing.addEventListener('abort', () => {
      for (const member of this.#byMember.keys()) this.end(member);
    });
  }

  has(member: string): boolean {
    return this.#byMember.has(member);
  }

  /** What to show, for as long as it must wait. */
  waitOf(member: string): Pick<MemberStatus, 'detail' | 'retryAt'> | undefined {
    const { detail, retryAt = 0 } = this.#byMember.get(member) ?? {};
    return retryAt > Date.now() ? { detail, retryAt } : undefined;
  }

  begin(member: string, engine: string, event: Unavailable): void {
    const last = this.#byMember.get(member);
    clearTimeout(last?.timer);
    const tries = last?.tries ?? 0;
    const { first, most } = PAUSES_MS[event.why];
    const { resetsAt = 0 } = event;
    const now = Date.now();
    const retryAt = resetsAt > now ? resetsAt : now + Math.min(first * 2 ** tries, most);
    const detail = describe(engine, event);
    const outage: Outage = { detail, tries: tries + 1, retryAt };
    this.#byMember.set(member, outage);
    const look = (): void => {
      const left = outage.retryAt - Date.now();
      if (left > 0) outage.timer = setTimeout(look, Math.min(left, LOOK_MS)).unref();
      this.changes.changed();
    };
    look();
    if (detail === last?.detail) return;
    const text = `${detail}. ${member} waits, and goes on by itself.`;
    this.activity.notice({ level: 'warning', member, text });
  }

  /** Its engine has answered, or the user asks for another try now. */
  end(member: string): void {
    clearTimeout(this.#byMember.get(member)?.timer);
    if (this.#byMember.delete(member)) this.changes.changed();
  }
}
