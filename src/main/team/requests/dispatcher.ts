import { plural } from '../../../shared/format';
import { SYSTEM, USER } from '../../../shared/names';
import type { Request } from '../../../shared/request';
import { TimeLimit } from '../../lib/awake-time';
import type { Stop } from '../../store/watch';
import type { Background } from '../background';
import type { LiveConfig } from '../live-config';
import type { Mailer } from '../mail/mailer';
import { askMailId, protocolOf, replyMailId } from './protocols';
import type { Requests } from './requests';

type Step = 'deliver' | 'escalate' | 'withdraw' | 'apply';

/** Does what an answer asks, and calls `reply` at the point where its sender should hear of it. */
export type TakeEffect = (request: Request, reply: () => Promise<void>) => Promise<void>;

/**
 * Moves a run's requests along: to their targets, on to the user, and into effect. Every step
 * follows from the request as stored, so a new process picks up wherever a dead one stopped.
 */
export class RequestDispatcher {
  /** By request: the steps that have been started. */
  readonly #steps = new Map<string, Set<Step>>();
  readonly #deadlines = new Map<string, TimeLimit>();
  #takeEffect: TakeEffect | undefined;

  constructor(
    private readonly requests: Requests,
    private readonly config: LiveConfig,
    private readonly mailer: Mailer,
    private readonly background: Background,
    private readonly shutdownDeadlineSeconds: number,
  ) {}

  async watch(): Promise<Stop> {
    const stop = await this.requests.watch((changed) => {
      for (const { id, applied } of changed) if (applied) this.#close(id);
      this.review();
    });
    return () => {
      for (const deadline of this.#deadlines.values()) deadline.stop();
      return stop();
    };
  }

  /** Nothing moves before this: until the members are open, it is not known what they were sent. */
  start(takeEffect: TakeEffect): void {
    this.#takeEffect = takeEffect;
    this.review();
  }

  review(): void {
    const takeEffect = this.#takeEffect;
    if (!takeEffect || this.background.signal.aborted) return;
    for (const request of this.requests.open) {
      const { id, target, sender, status } = request;
      if (status !== 'pending') {
        this.#once(id, 'apply', () => this.#apply(request, takeEffect));
      } else if (request.type === 'shutdown' && !this.config.member(request.payload.name)) {
        this.#once(id, 'withdraw', () =>
          this.requests.withdraw(id, 'That teammate has already stopped.'),
        );
      } else if (protocolOf(request).awaited && this.#hasLeft(sender)) {
        this.#once(id, 'withdraw', () => this.requests.withdraw(id, `${sender} has stopped.`));
      } else if (target !== USER && !this.config.member(target)) {
        this.#once(id, 'escalate', () =>
          this.requests.escalate(id, `${target} is not on the team.`),
        );
      } else if (target !== USER) {
        this.#once(id, 'deliver', () => this.#deliver(request));
      }
    }
  }

  #hasLeft(name: string): boolean {
    return this.config.current.formerMembers.some((member) => member.name === name);
  }

  #close(id: string): void {
    this.#deadlines.get(id)?.stop();
    for (const byId of [this.#steps, this.#deadlines]) byId.delete(id);
  }

  #once(id: string, step: Step, act: () => Promise<void>): void {
    const started = this.#steps.get(id) ?? new Set();
    if (started.has(step)) return;
    this.#steps.set(id, started.add(step));
    this.background.track(act());
  }

  async #deliver(request: Request): Promise<void> {
    const { id, sender, target } = request;
    const message = protocolOf(request).ask?.(request);
    if (message && !(await this.mailer.post(sender, target, askMailId(id), message))) {
      return this.requests.escalate(id, `${target}’s inbox cannot be read.`);
    }
    if (request.type !== 'shutdown' || this.background.signal.aborted) return;
    const seconds = this.shutdownDeadlineSeconds;
    const overdue = (): void =>
      this.background.track(
        this.requests.escalate(id, `${target} has not answered in ${plural(seconds, 'second')}.`),
      );
    const deadline = new TimeLimit(seconds * 1000).start();
    deadline.signal.addEventListener('abort', overdue);
    this.#deadlines.set(id, deadline);
  }

  async #apply(request: Request, takeEffect: TakeEffect): Promise<void> {
    const { id, sender, answer } = request;
    this.#deadlines.get(id)?.stop();
    const reply = answer && protocolOf(request).reply?.(id, answer);
    const hasInbox = sender === USER || (sender !== SYSTEM && this.config.member(sender));
    const send = async (): Promise<void> => {
      if (reply && hasInbox) await this.mailer.post(answer.by, sender, replyMailId(id), reply);
    };
    await takeEffect(request, send);
    await this.requests.markApplied(id);
  }
}
