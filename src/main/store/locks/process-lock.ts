import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode, isMissing, unlessMissing } from '../errors';
import { identify, isAlive, type ProcessId } from './process';

const FREE = 'free';
const HELD = /^(\d+),([^,]*),(.*)$/;
const MAX_LABEL = 40;

interface Holder extends ProcessId {
  label: string;
}

export interface HeldLock {
  /** The last holder died with it, so what it guards may be half done. */
  inherited: boolean;
  release: () => Promise<void>;
}

let self: ProcessId | undefined;

/**
 * A mutex between processes that a dead holder loses at once. It is a folder with one file, named
 * `free` or after its holder. Taking it, giving it back and taking it from the dead are each one
 * rename of that file, so of all who try the same step only one succeeds.
 */
export class ProcessLock {
  constructor(readonly dir: string) {}

  /** Gives the lock, or the live process that has it. */
  async take(label = ''): Promise<HeldLock | Holder> {
    self ??= await identify(process.pid);
    const name = label.slice(0, MAX_LABEL).replaceAll('/', ' ');
    const mine = `${process.pid},${self?.start ?? ''},${name}`;
    const release = async (): Promise<void> => {
      await this.#pass(mine, FREE);
    };

    for (;;) {
      if (await this.#pass(FREE, mine)) return { inherited: false, release };
      const token = await this.#token();
      if (token === undefined) await this.#make();
      else if (token !== FREE) {
        const holder = await liveHolder(token);
        if (holder) return holder;
        if (await this.#pass(token, mine)) return { inherited: true, release };
      }
    }
  }

  async holder(): Promise<Holder | undefined> {
    return liveHolder((await this.#token()) ?? FREE);
  }

  async #token(): Promise<string | undefined> {
    const names = await unlessMissing(readdir(this.dir));
    return names?.find((name) => name === FREE || HELD.test(name));
  }

  async #pass(from: string, to: string): Promise<boolean> {
    try {
      await rename(join(this.dir, from), join(this.dir, to));
      return true;
    } catch (error) {
      if (isMissing(error)) return false;
      throw error;
    }
  }

  /** A folder cannot be renamed onto one that holds a file, so there are never two tokens. */
  async #make(): Promise<void> {
    await mkdir(dirname(this.dir), { recursive: true });
    const fresh = await mkdtemp(`${this.dir}.tmp.`);
    try {
      await writeFile(join(fresh, FREE), '');
      await rename(fresh, this.dir);
    } catch (error) {
      await rm(fresh, { recursive: true, force: true });
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
      await this.#removeStrays();
    }
  }

  /** Such as a file manager's, which would keep a folder without a token from being replaced. */
  async #removeStrays(): Promise<void> {
    const names = (await unlessMissing(readdir(this.dir))) ?? [];
    for (const name of names.filter((name) => name !== FREE && !HELD.test(name))) {
      await rm(join(this.dir, name), { recursive: true, force: true });
    }
  }
}

async function liveHolder(token: string): Promise<Holder | undefined> {
  const [, pid, start = '', label = ''] = HELD.exec(token) ?? [];
  if (pid === undefined) return undefined;
  const holder = { pid: Number(pid), start, label };
  return (await isAlive(holder)) ? holder : undefined;
}
