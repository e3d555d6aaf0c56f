import type { Commands } from '../../../shared/commands';
import { failedWith, KumikiError } from '../../../shared/errors';
import type { Settings } from '../../../shared/settings';
import type { Outcome, TeamConfig } from '../../../shared/team';
import { NO_USAGE, UNPRICED_CALLS } from '../../../shared/usage';
import type { Engine } from '../../engines/engine';
import type { TeamStore } from '../../store/team-store';
import { KeyedMutex } from '../../lib/concurrency';
import { budgetOf } from '../budget/budget';
import { obey } from './obey';
import { modelOf } from '../access';
import { termsOf } from '../member/terms';
import { openRun } from './open-run';
import { type Order, sendOrder } from './orders';
import { takeEffect } from './effects';
import { teammatesOf } from '../roster';
import type { Host, Run } from './run';
import { Runner } from './runner';

interface StartedRun {
  warnings: string[];
  /** Resolves once the model has answered, and throws the reason if the run ends before that. */
  firstAnswer: () => Promise<void>;
}

const CLOSED = 'Kumiki was closed.';

/** The teams that this process runs. */
export class Runners {
  readonly #runners = new Map<string, Runner>();
  /** One at a time takes a team's lease in this process, so the others wait instead of failing. */
  readonly #leasing = new KeyedMutex();
  /** Whatever holds that mutex or waits for it. */
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor(private readonly host: Host) {}

  /** `ending`: it takes no more work. */
  get(team: string): { done: Promise<Outcome>; ending: boolean } | undefined {
    return this.#runners.get(team);
  }

  get teams(): string[] {
    return [...this.#runners.keys()];
  }

  /** For when the key has changed. */
  retryAccounts(): void {
    for (const { run } of this.#runners.values()) run.account.retry();
  }

  /** `change` and `ready` are done only once the run is sure to start, so a refusal changes nothing. */
  start(
    store: TeamStore,
    change: (config: TeamConfig) => TeamConfig = (same) => same,
    ready?: () => Promise<unknown>,
  ): Promise<StartedRun> {
    return this.#exclusively(store, async () => {
      const last = this.get(store.name);
      if (last?.ending) await last.done;
      const opened = await openRun(this.host, store, change);
      const { run, warnings } = opened;
      try {
        await run.context.engine.requireReady();
        const afterCrash =
          run.config.outcome === undefined ||
          ['stopped', 'failed'].includes(run.config.outcome.status);
        await store.config.update((config) => ({
          ...change(config),
          outcome: undefined,
          projectCommands: projectCommandsOf(run),
          firstTerms:
            config.firstTerms ?? termsOf(run.inEffect, run.context.sandbox.coversProjectCommands()),
        }));
        showProjectCommands(run);
        await ready?.();
        const runner = await Runner.start(opened, { afterCrash });
        this.#runners.set(store.name, runner);
        void runner.done.then(
          () => this.get(store.name) === runner && this.#runners.delete(store.name),
        );
        return {
          firstAnswer: () => runner.firstAnswer(),
          warnings: [
            ...warnings,
            ...cautions(run),
            ...unknownPrices(run.config, run.context.settings, run.context.engine),
          ],
        };
      } catch (error) {
        await opened.close();
        throw error;
      }
    });
  }

  /** Has whoever runs the team obey. If nobody does, `idle` says what happens instead. */
  async order(store: TeamStore, order: Order, idle: 'do it' | 'refuse'): Promise<void> {
    for (;;) {
      const runner = await this.#leasing.take(
        () => Promise.resolve(this.#runners.get(store.name)),
        store.name,
      );
      if (runner && !runner.ending) return runner.obey(order);
      await runner?.done;
      const holder = await store.lease.holder();
      if (holder && holder.pid !== process.pid) {
        if (await sendOrder(store, holder.pid, order)) return;
      } else if (order.type === 'stop-run') {
        return;
      } else if (idle === 'refuse') {
        throw new KumikiError('refused', `${store.name} is not running: resume it first.`);
      } else if (await this.#obeyBetweenRuns(store, order, holder !== undefined)) {
        return;
      }
    }
  }

  async dispose({ resumes = false } = {}): Promise<void> {
    this.#closing.abort(new KumikiError('refused', CLOSED));
    await Promise.allSettled(this.#underWay);
    await Promise.all([...this.#runners.values()].map((runner) => runner.stop(CLOSED, resumes)));
  }

  #exclusively<Result>(store: TeamStore, act: () => Promise<Result>): Promise<Result> {
    const work = this.#leasing.take(async () => {
      if (this.#closing.signal.aborted) throw new KumikiError('refused', 'Kumiki is closing.');
      return act();
    }, store.name);
    this.#underWay.add(work);
    return work.finally(() => this.#underWay.delete(work));
  }

  /** Takes the lease for one order, and starts no agent. False if another process was quicker. */
  #obeyBetweenRuns(
    store: TeamStore,
    order: Exclude<Order, { type: 'stop-run' }>,
    heldHere: boolean,
  ): Promise<boolean> {
    return this.#exclusively(store, async () => {
      if (this.get(store.name)) return false;
      const opened = await openRun(this.host, store).catch((error: unknown) => {
        if (!failedWith(error, 'busy') || heldHere) throw error;
      });
      if (!opened) return false;
      const { run } = opened;
      const { signal } = this.#closing;
      const abort = (): void => void run.abort(signal.reason);
      signal.addEventListener('abort', abort);
      try {
        signal.throwIfAborted();
        run.dispatcher.start((request, reply) => takeEffect(run, request, reply));
        for (const { name } of teammatesOf(run.config)) await run.worktrees.of(name).openIfThere();
        await obey(run, order);
        await run.drain();
        return true;
      } finally {
        signal.removeEventListener('abort', abort);
        await opened.close();
      }
    });
  }
}

function projectCommandsOf({ context }: Run): Commands {
  const { setup, check } = context.sources.current.project;
  return { setup, check };
}

/** Any process may show the team's settings, and only this one knows which of the files' count. */
function showProjectCommands(run: Run): void {
  let shown = run.config.projectCommands;
  run.onChange(() => {
    const now = projectCommandsOf(run);
    if (run.signal.aborted || (now.setup === shown?.setup && now.check === shown?.check)) return;
    shown = now;
    run.track(run.store.config.update((config) => ({ ...config, projectCommands: shown })));
  });
}

function cautions({ config, context }: Run): string[] {
  if (config.demo) return [];
  if (config.options.mode === 'bypassPermissions') {
    return [
      'In bypassPermissions, teammates run any command as you, with no sandbox and without asking.',
    ];
  }
  const { available, reason = '' } = context.sandbox.status;
  return available ? [] : [`There is no sandbox, so commands ask first. ${reason}`.trim()];
}

/** Of its members' models, and of the one for any teammate that it may spawn. */
function unknownPrices(config: TeamConfig, settings: Settings, engine: Engine): string[] {
  if (budgetOf(config, settings) === 'none') return [];
  const models = [undefined, ...config.members].map((one) => modelOf(config, settings, one));
  return [...new Set(models)]
    .filter((model) => engine.costOf(model, NO_USAGE, settings.prices) === null)
    .map(
      (model) =>
        `The price of ${model} is unknown, so the budget cannot count its calls, and the team asks after ${UNPRICED_CALLS.toLocaleString('en-US')} of them. Enter the price in Settings › Models ("prices" in settings.json).`,
    );
}
