import { EventEmitter, on } from 'node:events';
import { KumikiError } from '../../../shared/errors';
import { ProcessLock } from './process-lock';
import { writing, warn } from '../errors';
import { Listeners, thenLook, watchFolder, type Stop } from '../watch';

const PULSE_MS = 1000;

interface Holder {
  pid: number;
  label: string;
}

/** The right to run a team's agents. One process has it at a time, and a dead one loses it. */
export class Lease {
  readonly #processLock: ProcessLock;
  readonly #listeners = new Listeners<undefined>(() => this.#arm());

  constructor(
    dir: string,
    private readonly team: string,
  ) {
    this.#processLock = new ProcessLock(dir);
  }

  /** Gives the function that releases it. `label` is how others are told who holds it. */
  async acquire(label: string): Promise<() => Promise<void>> {
    const taken = await writing(this.#processLock.dir, this.#processLock.take(label));
    if (!('release' in taken)) throw this.#heldBy(taken);
    this.#listeners.emit(undefined);
    // Once only: a second release would take the lease from a later run of this process.
    let released: Promise<void> | undefined;
    return () => (released ??= taken.release().then(() => this.#listeners.emit(undefined)));
  }

  async holder(): Promise<Holder | undefined> {
    const holder = await this.#processLock.holder();
    return holder && { pid: holder.pid, label: holder.label };
  }

  async requireFree(): Promise<void> {
    const holder = await this.holder();
    if (holder) throw this.#heldBy(holder);
  }

  async untilFree(): Promise<void> {
    if (!(await this.holder())) return;
    const changes = new EventEmitter();
    const heard = on(changes, 'change');
    const stop = await this.watch(() => changes.emit('change'));
    try {
      while (await this.holder()) await heard.next();
    } finally {
      await stop();
    }
  }

  /** Hears it being taken, released or lost. */
  watch(listener: () => void): Promise<Stop> {
    return this.#listeners.add(listener);
  }

  #heldBy({ label, pid }: Holder): KumikiError {
    return new KumikiError(
      'busy',
      `Team "${this.team}" is already being run by ${label} (process ${pid}): stop that run first.`,
    );
  }

  /** A death changes no file, so while another process holds the lease, that process is checked. */
  async #arm(): Promise<Stop> {
    let timer: NodeJS.Timeout | undefined;
    let stopped = false;
    const check = async (wasHeld: boolean): Promise<void> => {
      const holder = await this.holder();
      clearTimeout(timer);
      if (stopped) return;
      if (!holder && wasHeld) this.#listeners.emit(undefined);
      if (!holder || holder.pid === process.pid) return;
      timer = setTimeout(() => void check(true).catch(warn), PULSE_MS).unref();
    };
    const armed = watchFolder(this.#processLock.dir, () => {
      this.#listeners.emit(undefined);
      check(true).catch(warn);
    });
    const stop = await thenLook(armed, () => check(false));
    return () => {
      stopped = true;
      clearTimeout(timer);
      return stop();
    };
  }
}
