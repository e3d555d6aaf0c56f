import type { MemberStatus } from '../../../shared/activity';
import { plural } from '../../../shared/format';
import { SYSTEM, USER } from '../../../shared/names';
import type { Request, RequestType } from '../../../shared/request';
import { QUIT } from '../../engines/builtin/agent';
import { TimeLimit } from '../../lib/awake-time';
import { askMailId, protocolOf, replyMailId } from './protocols';
import { Registry, type RequestDraft } from './registry';
import { applied, escalated, withdrawn } from './transitions';
import { takeEffect } from './effects';
import type { Run } from '../run/run';

type Step = 'deliver' | 'escalate' | 'withdraw' | 'apply';

/**
 * Moves a run's requests along: to their targets, on to the user, and into effect. Every step
 * follows from the request as stored, so a new process picks up wherever a dead one stopped.
 */
export class RequestDispatcher {
  readonly registry: Registry;
  /** Those that are pending, or answered and not yet in effect. */
  readonly #open = new Map<string, Request>();
  /** Requests that a call of this process waits for, as they now stand. */
  readonly #awaited = new Map<string, Request>();
  /** By request: the steps that have been started. */
  readonly #steps = new Map<string, Set<Step>>();
  readonly #deadlines = new Map<string, TimeLimit>();
  #started = false;

  constructor(private readonly run: Run) {
    this.registry = Registry.of(run.store);
  }

  get pending(): Request[] {
    return [...this.#open.values()].filter(({ status }) => status === 'pending');
  }

  async follow(): Promise<() => Promise<void>> {
    const stop = await this.registry.watch((changed) => this.#take(changed));
    this.#take(await this.registry.list());
    return () => {
      for (const deadline of this.#deadlines.values()) deadline.stop();
      return stop();
    };
  }

  /** Until the members are open, it is not known what they have been sent. */
  start(): void {
    this.#started = true;
    this.review();
  }

  /** Its shutdown is approved, so it does nothing more. */
  isLeaving(name: string): boolean {
    return [...this.#open.values()].some(
      (request) =>
        request.type === 'shutdown' &&
        request.status === 'approved' &&
        request.payload.name === name,
    );
  }

  /** Makes a request and waits until its answer is in effect. An interrupt withdraws it. */
  async ask<Type extends RequestType>(
    draft: RequestDraft<Type>,
    signal: AbortSignal,
    detail?: string,
  ): Promise<Request> {
    signal.throwIfAborted();
    return this.wait(await this.registry.create(draft), signal, detail);
  }

  async wait(request: Request, signal: AbortSignal, detail?: string): Promise<Request> {
    const { id, sender } = request;
    const now = (): Request => this.#awaited.get(id) ?? request;
    this.#awaited.set(id, request);
    try {
      // It may have been answered since it was read.
      this.#awaited.set(id, (await this.registry.get(id)) ?? request);
      const status: MemberStatus = { state: 'waiting', detail, requestId: id };
      await this.run.showing(sender, status, () => this.run.until(() => !!now().applied, signal));
      return now();
    } catch (error) {
      if (signal.reason !== QUIT) await this.withdraw(id, 'It no longer needs an answer.');
      throw error;
    } finally {
      this.#awaited.delete(id);
    }
  }

  /** Those for a domain, which can outlive the command that wanted it, and so hold no run open. */
  get incidental(): Request[] {
    return this.pending.filter(({ type, sender }) => type === 'permission' && sender === SYSTEM);
  }

  /** Pending requests whose senders stopped waiting, as after a crash. */
  get orphans(): Request[] {
    return this.pending.filter((one) => protocolOf(one).awaited && !this.#awaited.has(one.id));
  }

  withdraw(id: string, reason: string): Promise<void> {
    return this.registry.change(id, (request) => withdrawn(request, reason));
  }

  escalate(id: string, reason: string): Promise<void> {
    return this.registry.change(id, (request) => escalated(request, reason));
  }

  review(): void {
    if (!this.#started || this.run.signal.aborted) return;
    for (const request of this.#open.values()) {
      const { id, target, sender, status } = request;
      if (status !== 'pending') {
        this.#once(id, 'apply', () => this.#apply(request));
      } else if (request.type === 'shutdown' && !this.run.member(request.payload.name)) {
        this.#once(id, 'withdraw', () => this.withdraw(id, 'That teammate has already stopped.'));
      } else if (protocolOf(request).awaited && this.#hasLeft(sender)) {
        this.#once(id, 'withdraw', () => this.withdraw(id, `${sender} has stopped.`));
      } else if (target !== USER && !this.run.member(target)) {
        this.#once(id, 'escalate', () => this.escalate(id, `${target} is not on the team.`));
      } else if (target !== USER) {
        this.#once(id, 'deliver', () => this.#deliver(request));
      }
    }
  }

  #hasLeft(name: string): boolean {
    return this.run.config.formerMembers.some((member) => member.name === name);
  }

  #take(changed: Request[]): void {
    for (const request of changed) {
      if (this.#awaited.has(request.id)) this.#awaited.set(request.id, request);
      if (request.applied) this.#close(request.id);
      else this.#open.set(request.id, request);
    }
    this.review();
    this.run.poke();
  }

  #close(id: string): void {
    this.#deadlines.get(id)?.stop();
    for (const byId of [this.#open, this.#steps, this.#deadlines]) byId.delete(id);
  }

  #once(id: string, step: Step, act: () => Promise<void>): void {
    const started = this.#steps.get(id) ?? new Set();
    if (started.has(step)) return;
    this.#steps.set(id, started.add(step));
    this.run.track(act());
  }

  async #deliver(request: Request): Promise<void> {
    const { id, sender, target } = request;
    const message = protocolOf(request).ask?.(request);
    if (message && !(await this.run.post(sender, target, askMailId(id), message))) {
      return this.escalate(id, `${target}’s inbox cannot be read.`);
    }
    if (request.type !== 'shutdown' || this.run.signal.aborted) return;
    const seconds = this.run.context.settings.shutdownDeadlineSeconds;
    const overdue = (): void =>
      this.run.track(
        this.escalate(id, `${target} has not answered in ${plural(seconds, 'second')}.`),
      );
    const deadline = new TimeLimit(seconds * 1000).start();
    deadline.signal.addEventListener('abort', overdue);
    this.#deadlines.set(id, deadline);
  }

  async #apply(request: Request): Promise<void> {
    const { id, sender, answer } = request;
    this.#deadlines.get(id)?.stop();
    const reply = answer && protocolOf(request).reply?.(id, answer);
    const hasInbox = sender === USER || (sender !== SYSTEM && this.run.member(sender));
    const send = async (): Promise<void> => {
      if (reply && hasInbox) await this.run.post(answer.by, sender, replyMailId(id), reply);
    };
    await takeEffect(this.run, request, send);
    await this.registry.change(id, applied);
  }
}
