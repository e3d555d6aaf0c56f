import type { MemberStatus, TeamEvent } from '../../shared/activity';
import type { Request } from '../../shared/request';
import type { Task } from '../../shared/task';
import type { ClaudeMember } from './config';
import type { Digest } from './transcripts/digest';
import { mergeMail, sentAt, type KnownMail } from './mail';
import type { TeamRecord } from './record';
import { requestsIn, structuredOf } from './requests';

type StateEvent = Extract<TeamEvent, { type: 'state' }>;

/** What has happened in a team, pieced together from its record and its transcripts. */
export class TeamHistory {
  readonly mail: KnownMail[];
  readonly requests: Request[];
  readonly #states: StateEvent[];
  readonly #activeAt = new Map<string, number>();

  constructor(
    private readonly record: TeamRecord,
    digests: Digest[],
    members: ClaudeMember[],
    private readonly running: boolean,
  ) {
    for (const { member, lastAt } of digests) {
      this.#activeAt.set(member, Math.max(lastAt, this.#lastAt(member)));
    }
    this.mail = mergeMail(
      record,
      digests,
      members.map(({ name }) => name),
    );
    this.requests = requestsIn(this.mail, (name) => this.#lastAt(name));
    this.#states = [
      ...digests.flatMap(({ member, states }) =>
        states.map((state): StateEvent => ({ type: 'state', member, ...state })),
      ),
      ...this.mail.flatMap((mail) => this.#stateIn(mail) ?? []),
    ].sort((a, b) => a.at - b.at);
    // A teammate that has agreed to shut down still writes its last lines.
    const present = new Set(record.config?.members.map(({ name }) => name));
    for (const { name: member } of members.filter(({ name }) => !present.has(name))) {
      const at = this.#states.findLast((event) => event.member === member)?.at;
      if (at !== undefined) {
        this.#states.push({ type: 'state', member, state: 'stopped', at: at + 1 });
      }
    }
  }

  get events(): TeamEvent[] {
    const { config } = this.record;
    if (!config) return [];
    const states = this.#states.toSorted((a, b) => a.at - b.at);
    const start = Math.min(config.createdAt || Infinity, states[0]?.at ?? Infinity);
    if (start === Infinity) return [];
    const end = Math.max(start, states.at(-1)?.at ?? 0);
    return [
      { type: 'run', phase: 'started', at: start },
      ...states,
      ...(this.running ? [] : [{ type: 'run', phase: 'ended', at: end } as const]),
    ];
  }

  /** Of a present member. */
  statusOf(member: ClaudeMember, tasks: Task[]): MemberStatus & { since?: number } {
    if (!this.running) return { state: 'stopped' };
    const { name, isActive } = member;
    const taskId = tasks.find(
      ({ owner, status }) => owner === name && status === 'in_progress',
    )?.id;
    const asked = this.requests.findLast(
      ({ sender, type, status }) => sender === name && type !== 'shutdown' && status === 'pending',
    );
    if (asked) {
      const detail = 'For an answer in Claude Code';
      return { state: 'waiting', detail, taskId, requestId: asked.id, since: asked.createdAt };
    }
    const last = this.#states.findLast((event) => event.member === name);
    if (!last) return { state: isActive ? 'working' : 'idle', taskId };
    return { state: last.state, detail: last.detail, taskId, since: last.at };
  }

  #lastAt(name: string): number {
    return this.#activeAt.get(name) ?? 0;
  }

  /** A transcript knows better, so this only stands in for a member that has none. */
  #stateIn(mail: KnownMail): StateEvent | undefined {
    const message = this.#lastAt(mail.from) > 0 ? undefined : structuredOf(mail);
    if (message?.type !== 'idle_notification') return undefined;
    const state = message.idleReason === 'failed' ? 'failed' : 'idle';
    const at = sentAt(mail);
    return { type: 'state', member: mail.from, state, detail: message.failureReason, at };
  }
}
