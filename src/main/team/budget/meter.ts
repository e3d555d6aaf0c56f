import { SYSTEM, USER } from '../../../shared/names';
import { overrunTitle, type Request } from '../../../shared/request';
import type { Tokens } from '../../../shared/usage';
import { ModelClient } from '../../engines/builtin/model/client';
import { ModelError } from '../../engines/builtin/model/errors';
import type { Model, ModelRequest } from '../../engines/builtin/types';
import type { RequestDraft } from '../../store/requests/registry';
import { budgetOf, type Overrun, overrunOf, stillStands } from './budget';
import type { Run } from '../run/run';
import { Spending } from './spending';

type Reply = Awaited<ReturnType<Model['send']>>;

/** How often one member tries an account that the API refused. A refused call costs nothing. */
const PROBE_MS = { first: 5000, most: 60_000 };

/** Stands between a team and the API: counts every call, and holds calls that must not be made. */
export class Meter {
  /** The API has accepted a call of this run. */
  answered = false;
  readonly #client: ModelClient;
  readonly #spending: Spending;
  /** Open while the user is being asked; aborting it withdraws the question. */
  readonly #questions = new Map<'budget' | 'account', AbortController>();
  #askedAbout: Overrun | undefined;
  #probe: { timer?: NodeJS.Timeout; delay: number; due: boolean } = {
    delay: PROBE_MS.first,
    due: false,
  };

  constructor(private readonly run: Run) {
    this.#client = new ModelClient(
      () => run.context.host.credentials(run.config),
      () => this.answered || this.#spending.calls > 0,
    );
    this.#spending = new Spending(run.store.usage, this.#client, run.context.settings.prices);
  }

  async start(): Promise<void> {
    await this.#spending.start();
    // What the last run asked about the API or the network is asked again if it still holds.
    for (const request of this.run.requests.pending) {
      const stands = request.type === 'budget' && stillStands(request.payload, this.#overrun);
      if (request.sender === SYSTEM && !stands) {
        await this.run.requests.withdraw(request.id, 'A new run has begun.');
      }
    }
    this.run.onChange(() => {
      const asked = this.#askedAbout;
      if (asked && !stillStands(asked, this.#overrun)) this.#questions.get('budget')?.abort();
    });
    this.run.signal.addEventListener('abort', () => clearTimeout(this.#probe.timer));
  }

  modelFor(name: string): Model {
    return {
      send: (request) => this.#send(name, request),
      limits: (model) => this.#client.limits(model),
      redact: (text) => this.run.context.sandbox.mask.text(this.#client.redact(text)),
    };
  }

  /** The key has changed, so a refused account is worth trying at once. */
  retryAccount(): void {
    this.#questions.get('account')?.abort();
  }

  get #overrun(): Overrun | undefined {
    return overrunOf(this.run.config, this.run.context.settings, this.#spending);
  }

  async #send(name: string, request: ModelRequest): Promise<Reply> {
    for (;;) {
      await this.#hold(name, request, () => this.#reason() ?? this.#accountReason());
      this.#probe.due = false;
      try {
        return await this.#attempt(name, request);
      } catch (error) {
        if (!(error instanceof ModelError) || !['auth', 'credit'].includes(error.kind)) throw error;
        this.#refused(error);
      }
    }
  }

  async #attempt(name: string, request: ModelRequest): Promise<Reply> {
    const member = this.run.members.get(name);
    let hideRetry: (() => void) | undefined;
    try {
      return await this.#client.send({
        ...request,
        onStart: () => {
          hideRetry?.();
          this.#accepted();
        },
        onRetry: ({ at, reason }) => {
          const hide = hideRetry;
          hideRetry = member?.status.show({ state: 'retrying', detail: reason, retryAt: at });
          hide?.();
        },
        // A call that is trying a refused account again must not wait for itself.
        beforeRetry: () => this.#hold(name, request, () => this.#reason()),
        onUsage: (tokens) => this.#count(name, request, tokens),
      });
    } finally {
      hideRetry?.();
    }
  }

  #count(member: string, { params: { model }, purpose }: ModelRequest, tokens: Tokens): void {
    const taskId = this.run.members.get(member)?.assignment.toldTaskId;
    const call = { ...tokens, at: Date.now(), member, taskId, model, purpose };
    this.run.track(this.#spending.count(call));
  }

  async #hold(
    name: string,
    { signal }: ModelRequest,
    reason: () => string | undefined,
  ): Promise<void> {
    for (;;) {
      const { host, settings } = this.run.context;
      if (budgetOf(this.run.config, settings) !== 'none') {
        await this.#spending.review((await host.home.readSettings()).prices);
      }
      const detail = reason();
      if (!detail) break;
      this.#askForBudget();
      await this.run.showing(name, { state: 'waiting', detail }, () =>
        this.run.until(() => reason() !== detail, signal),
      );
    }
    signal.throwIfAborted();
  }

  #reason(): string | undefined {
    if (this.run.halted) return 'The run is ending';
    if (this.run.config.paused) return 'The team is paused';
    const overrun = this.#overrun;
    return overrun && overrunTitle(overrun);
  }

  #accountReason(): string | undefined {
    const waits = this.#questions.has('account') && !this.#probe.due;
    return waits ? 'The API refuses the account' : undefined;
  }

  #askForBudget(): void {
    const payload = this.#overrun;
    if (!payload || this.#questions.has('budget')) return;
    this.#askedAbout = payload;
    const ifRejected = payload.unpricedCalls ? `${overrunTitle(payload)}.` : 'The budget is spent.';
    this.#ask({ type: 'budget', sender: SYSTEM, target: USER, payload }, ifRejected);
  }

  #accepted(): void {
    this.answered = true;
    clearTimeout(this.#probe.timer);
    this.#probe = { delay: PROBE_MS.first, due: false };
    this.retryAccount();
    this.run.changed();
  }

  #refused(error: ModelError): void {
    // With nothing under way there is nothing to pause, and the user is still at hand.
    if (!this.answered) {
      this.run.halt({ status: 'failed', reason: error.message, error });
      return;
    }
    const payload = { problem: error.message };
    this.#ask({ type: 'account', sender: SYSTEM, target: USER, payload }, error.message);
    const probe = this.#probe;
    probe.timer ??= setTimeout(() => {
      this.#probe = { delay: Math.min(probe.delay * 2, PROBE_MS.most), due: true };
      this.run.changed();
    }, probe.delay);
  }

  /** One question for the whole team, however many members run into its cause. */
  #ask(draft: RequestDraft<'budget' | 'account'>, ifRejected: string): void {
    const { run } = this;
    if (this.#questions.has(draft.type) || run.halted) return;
    const settled = new AbortController();
    this.#questions.set(draft.type, settled);
    const signal = AbortSignal.any([settled.signal, run.signal]);
    const ask = async (): Promise<void> => {
      try {
        const earlier = run.requests.pending.find(({ type }) => type === draft.type);
        const request: Request = earlier ?? (await run.requests.registry.create(draft));
        const { status } = await run.requests.wait(request, signal);
        if (status === 'rejected') run.halt({ status: 'stopped', reason: ifRejected });
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        this.#questions.delete(draft.type);
      }
      // A new budget that is spent already is asked about again.
      if (draft.type === 'budget' && !run.signal.aborted) this.#askForBudget();
    };
    run.track(ask());
  }
}
