import { addAbortListener } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Commands } from '../../../shared/project/commands';
import { failedWith, KumikiError } from '../../../shared/errors';
import type { Outcome, TeamConfig } from '../../../shared/team';
import type { TeamStore } from '../../store/team-store';
import { KeyedMutex } from '../../lib/concurrency';
import { describeSettings } from '../member/context/settings-letter';
import { type AgentlessOrder, AgentlessOrders, needsNoAgent } from './agentless-orders';
import type { Host } from './host';
import { type LeasedTeam, leaseTeam } from './wiring/leased-team';
import type { Order } from './orders';
import { sendOrder } from './socket';
import { takeEffect } from './wiring/effects';
import { teammatesOf } from '../roster';
import { sandboxWarnings, unknownPrices } from './preflight';
import { bareOutcome, markStopped, USER_STOP } from './stop';
import { Supervisor } from './supervisor';

interface StartedRun {
  warnings: string[];
  /** Resolves once the model has answered, and throws the reason if the run ends before that. */
  firstAnswer: () => Promise<void>;
}

const CLOSED = 'Kumiki was closed.';
/** A run holds its lease before it listens, and after. */
const HOLDER_WAIT = { lookMs: 50, looks: 2400 };

/** It is news only once the run has concluded. */
const earlyStop = (): Outcome => ({ ...bareOutcome(USER_STOP), seen: true });

/** Runs teams in this process. It is all that the runtime sees of a run. */
export class Runner {
  readonly #supervisors = new Map<string, Supervisor>();
  /** Starts that have no supervisor yet, with their teams. Aborting one is the user's stop. */
  readonly #starting = new Map<AbortController, string>();
  /** One at a time takes a team's lease in this process, so the others wait instead of failing. */
  readonly #leasing = new KeyedMutex();
  /** Whatever holds that mutex or waits for it. */
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor(private readonly host: Host) {}

  /** `ending`: it takes no more work. */
  get(team: string): { done: Promise<Outcome>; ending: boolean } | undefined {
    return this.#supervisors.get(team);
  }

  /** Those that are starting too. */
  get teams(): string[] {
    return [...new Set([...this.#supervisors.keys(), ...this.#starting.values()])];
  }

  /** For when the key has changed. */
  retryAccounts(): void {
    for (const supervisor of this.#supervisors.values()) supervisor.retryAccount();
  }

  /** `change` and `ready` are done only once the run is sure to start, so a refusal changes nothing. */
  start(
    store: TeamStore,
    change: (config: TeamConfig) => TeamConfig = (same) => same,
    ready?: () => Promise<unknown>,
  ): Promise<StartedRun> {
    const stop = new AbortController();
    this.#starting.set(stop, store.name);
    const started = this.#exclusively(store, async () => {
      const last = this.get(store.name);
      if (last?.ending) await last.done;
      const team = await leaseTeam(this.host, store, change);
      addAbortListener(stop.signal, () => team.background.halt(USER_STOP));
      try {
        await team.readyEngines();
        const afterCrash =
          team.config.current.outcome === undefined ||
          ['stopped', 'failed'].includes(team.config.current.outcome.status);
        await store.config.update((config) => ({
          ...change(config),
          outcome: stop.signal.aborted ? earlyStop() : undefined,
          projectCommands: projectCommandsOf(team),
          firstTerms:
            config.firstTerms ??
            describeSettings(team.inEffect, team.sandbox.coversProjectCommands()),
        }));
        showProjectCommands(team);
        await ready?.();
        const supervisor = await Supervisor.start(team, { afterCrash });
        this.#supervisors.set(store.name, supervisor);
        void supervisor.done.then(
          () => this.get(store.name) === supervisor && this.#supervisors.delete(store.name),
        );
        return {
          firstAnswer: () => supervisor.firstAnswer(),
          warnings: [
            ...team.warnings,
            ...sandboxWarnings(team.config.current, team.sandbox),
            ...unknownPrices(team.config.current, team.inEffect.settings, this.host.costOf),
          ],
        };
      } catch (error) {
        await team.close();
        throw error;
      }
    });
    return started.finally(() => this.#starting.delete(stop));
  }

  /** Has whoever runs the team obey. If nobody does, an order that needs no agent is obeyed here. */
  async order(store: TeamStore, order: Order): Promise<void> {
    if (order.type === 'stop-run') await this.#stopStarting(store);
    for (let looks = 0; ; looks++) {
      const supervisor = await this.#leasing.take(
        () => Promise.resolve(this.#supervisors.get(store.name)),
        store.name,
      );
      if (supervisor && !supervisor.ending) return supervisor.obey(order);
      await supervisor?.done;
      const holder = await store.lease.holder();
      if (holder && holder.pid !== process.pid) {
        if (await sendOrder(store, order)) return;
        if (looks > HOLDER_WAIT.looks) {
          throw new KumikiError(
            'busy',
            `${store.name} is held by ${holder.label} (process ${holder.pid}), which does not answer: do it there, or end that process.`,
          );
        }
        await sleep(HOLDER_WAIT.lookMs);
      } else if (order.type === 'stop-run') {
        return;
      } else if (!needsNoAgent(order)) {
        throw new KumikiError('refused', `${store.name} is not running: resume it first.`);
      } else if (await this.#obeyBetweenRuns(store, order, holder !== undefined)) {
        return;
      }
    }
  }

  async dispose({ resumes = false } = {}): Promise<void> {
    this.#closing.abort(new KumikiError('refused', CLOSED));
    await Promise.allSettled(this.#underWay);
    await Promise.all(
      [...this.#supervisors.values()].map((supervisor) => supervisor.stop(CLOSED, resumes)),
    );
  }

  /** A start takes a while. Its members then take no step, and a kill meanwhile leaves it stopped. */
  async #stopStarting(store: TeamStore): Promise<void> {
    const starts = [...this.#starting].filter(([, team]) => team === store.name);
    for (const [stop] of starts) stop.abort();
    // A failure to store it comes up again when the run concludes.
    if (starts.length > 0) await markStopped(store, earlyStop()).catch(() => undefined);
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
  #obeyBetweenRuns(store: TeamStore, order: AgentlessOrder, heldHere: boolean): Promise<boolean> {
    return this.#exclusively(store, async () => {
      if (this.get(store.name)) return false;
      const team = await leaseTeam(this.host, store).catch((error: unknown) => {
        if (!failedWith(error, 'busy') || heldHere) throw error;
      });
      if (!team) return false;
      const { signal } = this.#closing;
      const abort = (): void => team.background.abort(signal.reason);
      signal.addEventListener('abort', abort);
      try {
        signal.throwIfAborted();
        team.dispatcher.start((request, reply) => takeEffect(team, request, reply));
        for (const { name } of teammatesOf(team.config.current)) {
          await team.worktrees.of(name).openIfThere();
        }
        await new AgentlessOrders(team).obey(order);
        await team.background.drain();
        return true;
      } finally {
        signal.removeEventListener('abort', abort);
        await team.close();
      }
    });
  }
}

function projectCommandsOf({ inEffect }: LeasedTeam): Commands {
  const { setup, check } = inEffect.current.project;
  return { setup, check };
}

/** Any process may show the team's settings, and only this one knows which of the files' count. */
function showProjectCommands(team: LeasedTeam): void {
  let shown = team.config.current.projectCommands;
  team.changes.onChange(() => {
    const now = projectCommandsOf(team);
    if (
      team.background.signal.aborted ||
      (now.setup === shown?.setup && now.check === shown?.check)
    ) {
      return;
    }
    shown = now;
    team.background.track(
      team.store.config.update((config) => ({ ...config, projectCommands: shown })),
    );
  });
}
