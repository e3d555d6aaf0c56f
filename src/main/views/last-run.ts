import type { MemberStatus, TeamEvent } from '../../shared/activity';
import type { Journal } from '../store/journal';
import { coalesced } from '../lib/concurrency';

const PAGE = 1000;

const isStart = (event: TeamEvent): boolean => event.type === 'run' && event.phase === 'started';

/** What a team's events say of its last run. Earlier runs are never read, and no event twice. */
export class LastRun {
  phase?: 'started' | 'ended';
  readonly states = new Map<string, MemberStatus & { since: number }>();
  #offset?: number;

  constructor(private readonly journal: Journal<TeamEvent>) {}

  readonly catchUp = coalesced(async () => {
    const { items, offset } =
      this.#offset === undefined
        ? await this.#readRun()
        : await this.journal.readFrom(this.#offset);
    this.#offset = offset;
    for (const event of items) this.#see(event);
  });

  async #readRun(): Promise<{ items: TeamEvent[]; offset: number }> {
    let page = await this.journal.readBefore(undefined, PAGE);
    const offset = page.end;
    const pages = [page.items];
    while (page.start > 0 && !page.items.some(isStart)) {
      page = await this.journal.readBefore(page.start, PAGE);
      pages.unshift(page.items);
    }
    return { items: pages.flat(), offset };
  }

  #see(event: TeamEvent): void {
    if (isStart(event)) this.states.clear();
    if (event.type === 'run') this.phase = event.phase;
    if (event.type !== 'state') return;
    const { type, member, at, ...status } = event;
    const last = this.states.get(member);
    const goesOn = last?.state === status.state && last.taskId === status.taskId;
    this.states.set(member, { ...status, since: goesOn ? last.since : at });
  }
}
