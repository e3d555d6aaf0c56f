import type { MemberStatus } from '../../../shared/activity';
import { SYSTEM } from '../../../shared/names';
import type { Request, RequestType } from '../../../shared/request';
import { QUIT } from '../../engines/engine';
import type { RequestDraft, RequestRegistry } from '../../store/requests/registry';
import { applied, escalated, withdrawn } from '../../store/requests/transitions';
import type { Stop } from '../../store/watch';
import type { Changes } from '../changes';
import type { Statuses } from '../statuses';
import { protocolOf } from './protocols';

/** A run's open requests, read from memory, and the way to wait for an answer. */
export class Requests {
  readonly #open = new Map<string, Request>();
  /** Requests that a call of this process waits for, as they now stand. */
  readonly #awaited = new Map<string, Request>();

  constructor(
    private readonly registry: RequestRegistry,
    private readonly changes: Changes,
    private readonly statuses: Statuses,
  ) {}

  /** Those that are pending, or answered and not yet in effect. */
  get open(): Request[] {
    return [...this.#open.values()];
  }

  get pending(): Request[] {
    return this.open.filter(({ status }) => status === 'pending');
  }

  async watch(listener: (changed: Request[]) => void): Promise<Stop> {
    const take = (changed: Request[]): void => {
      for (const request of changed) {
        if (this.#awaited.has(request.id)) this.#awaited.set(request.id, request);
        if (request.applied) this.#open.delete(request.id);
        else this.#open.set(request.id, request);
      }
      listener(changed);
      this.changes.poke();
    };
    const stop = await this.registry.watch(take);
    take(await this.registry.list());
    return stop;
  }

  /** Its shutdown is approved, so it does nothing more. */
  isLeaving(name: string): boolean {
    return this.open.some(
      (request) =>
        request.type === 'shutdown' &&
        request.status === 'approved' &&
        request.payload.name === name,
    );
  }

  /** Closed ones too, read from the file. */
  list(): Promise<Request[]> {
    return this.registry.list();
  }

  create<Type extends RequestType>(draft: RequestDraft<Type>): Promise<Request> {
    return this.registry.create(draft);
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
      await this.statuses.showing(sender, status, () =>
        this.changes.until(() => !!now().applied, signal),
      );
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

  markApplied(id: string): Promise<void> {
    return this.registry.change(id, applied);
  }
}
