import type { Commands } from '../../../shared/commands';
import { failedWith, KumikiError } from '../../../shared/errors';
import type { Settings } from '../../../shared/settings';
import type { TeamConfig } from '../../../shared/team';
import { UNPRICED_CALLS } from '../../../shared/usage';
import { requireKey } from '../../engines/builtin/model/credentials';
import { hasPrice } from '../../engines/builtin/model/prices';
import type { TeamStore } from '../../store/team-store';
import { KeyedMutex } from '../../lib/concurrency';
import { budgetOf } from '../budget/budget';
import { carryOut, type Order } from './carry-out';
import { modelOf } from '../access';
import { termsOf } from '../member/terms';
import { openRun } from './open-run';
import { sendOrder } from './orders';
import { takeEffect } from './effects';
import { teammatesOf } from '../roster';
import type { Host, Run } from './run';
import { Runner } from './runner';

interface Started {
  runner: Runner;
  warnings: string[];
}

/** The teams that this process runs. */
export class Runners {
  readonly #runners = new Map<string, Runner>();
  /** One at a time takes a team's lease in this process, so the others wait instead of failing. */
  readonly #turns = new KeyedMutex();
  readonly #errands = new Set<Run>();
  #closed = false;

  constructor(readonly host: Host) {}

  get(team: string): Runner | undefined {
    return this.#runners.get(team);
  }

  get all(): Runner[] {
    return [...this.#runners.values()];
  }

  /** `change` and `ready` are done only once the run is sure to start, so a refusal changes nothing. */
  start(
    store: TeamStore,
    change: (config: TeamConfig) => TeamConfig = (same) => same,
    ready?: () => Promise<unknown>,
  ): Promise<Started> {
    return this.#turns.take(async () => {
      if (this.#closed) throw new KumikiError('refused', 'Kumiki is closing.');
      const last = this.get(store.name);
      if (last?.ending) await last.done;
      const opened = await openRun(this.host, store, change);
      const { run, warnings } = opened;
      try {
        requireKey(await this.host.credentials(run.config));
        const afterCrash =
          run.config.outcome === undefined ||
          ['stopped', 'failed'].includes(run.config.outcome.status);
        await store.config.update((config) => ({
          ...change(config),
          outcome: undefined,
          projectCommands: projectCommandsOf(run),
          firstTerms: config.firstTerms ?? termsOf(run),
        }));
        showProjectCommands(run);
        await ready?.();
        const runner = await Runner.start(opened, { afterCrash });
        this.#runners.set(store.name, runner);
        void runner.done.then(
          () => this.get(store.name) === runner && this.#runners.delete(store.name),
        );
        return {
          runner,
          warnings: [
            ...warnings,
            ...cautions(run),
            ...unknownPrices(run.config, run.context.settings),
          ],
        };
      } catch (error) {
        await opened.close();
        throw error;
      }
    }, store.name);
  }

  /** Has whoever runs the team carry it out. If nobody does, `idle` says what happens instead. */
  async order(store: TeamStore, order: Order, idle: 'do it' | 'refuse'): Promise<void> {
    for (;;) {
      const runner = await this.#turns.take(
        () => Promise.resolve(this.get(store.name)),
        store.name,
      );
      if (runner && !runner.ending) {
        const work = carryOut(runner.run, order);
        runner.run.track(work.catch(() => undefined));
        return work;
      }
      await runner?.done;
      const holder = await store.lease.holder();
      if (holder && holder.pid !== process.pid) {
        if (await sendOrder(store, holder.pid, order)) return;
      } else if (idle === 'refuse') {
        if (order.type === 'stop-run') return;
        throw new KumikiError('refused', `${store.name} is not running: resume it first.`);
      } else if (await this.#errand(store, order, holder !== undefined)) {
        return;
      }
    }
  }

  async dispose({ resumes = false } = {}): Promise<void> {
    this.#closed = true;
    const reason = 'Kumiki was closed.';
    for (const run of this.#errands) void run.abort(new KumikiError('refused', reason));
    await Promise.all(
      [...this.#runners.keys()].map((team) => this.#turns.take(() => Promise.resolve(), team)),
    );
    for (const { run } of this.all) run.halt({ status: 'stopped', reason, resumes });
    await Promise.all(this.all.map(({ done }) => done));
  }

  /** Takes the lease for one order, and starts no agent. False if another process was quicker. */
  #errand(store: TeamStore, order: Order, heldHere: boolean): Promise<boolean> {
    return this.#turns.take(async () => {
      if (this.get(store.name)) return false;
      const opened = await openRun(this.host, store).catch((error: unknown) => {
        if (!failedWith(error, 'busy') || heldHere) throw error;
      });
      if (!opened) return false;
      const { run } = opened;
      this.#errands.add(run);
      try {
        run.dispatcher.start((request, reply) => takeEffect(run, request, reply));
        for (const { name } of teammatesOf(run.config)) await run.worktree(name).openIfThere();
        await carryOut(run, order);
        await run.drain();
        return true;
      } finally {
        this.#errands.delete(run);
        await opened.close();
      }
    }, store.name);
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
function unknownPrices(config: TeamConfig, settings: Settings): string[] {
  if (budgetOf(config, settings) === 'none') return [];
  const models = [undefined, ...config.members].map((one) => modelOf(config, settings, one));
  return [...new Set(models)]
    .filter((model) => !hasPrice(model, settings.prices))
    .map(
      (model) =>
        `The price of ${model} is unknown, so the budget cannot count its calls, and the team asks after ${UNPRICED_CALLS.toLocaleString('en-US')} of them. Enter the price in Settings › Models ("prices" in settings.json).`,
    );
}
