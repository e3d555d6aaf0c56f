import { join } from 'node:path';
import { z } from 'zod';
import { parseInput } from '../../../shared/contract/input';
import { KumikiError } from '../../../shared/errors';
import { type Host, hostSchema } from '../../../shared/hosts/hosts';
import { sameName } from '../../../shared/names';
import { homeRoot } from '../../lib/home-root';
import { readJson, writeJson } from '../../store/files';
import { Home } from '../../store/home';
import { withLock } from '../../store/locks/lock';
import { type Stop, watchFolder } from '../../store/watch';

const fileSchema = z.object({ hosts: z.array(hostSchema) });

/** This machine's list of hosts. No command of the contract reaches it, so no host can change it. */
export class HostList {
  readonly #home: Home;
  readonly #folder: string;
  readonly #file: string;

  constructor(env: NodeJS.ProcessEnv) {
    this.#home = new Home(homeRoot(env));
    this.#folder = join(this.#home.root, 'hosts');
    this.#file = join(this.#folder, 'hosts.json');
  }

  async read(): Promise<Host[]> {
    return (await readJson(this.#file, fileSchema))?.hosts ?? [];
  }

  async get(name: string): Promise<Host> {
    return find(await this.read(), name);
  }

  async add(given: Pick<Host, 'name' | 'via'>): Promise<Host> {
    const host = parseInput(hostSchema, given);
    await this.#update((hosts) => {
      if (!hosts.some(({ name }) => sameName(name, host.name))) return [...hosts, host];
      throw new KumikiError(
        'taken',
        `There is already a host named "${host.name}": remove it first, or choose another name.`,
      );
    });
    return host;
  }

  /** Its teams go on, and nothing there is deleted. */
  remove(name: string): Promise<void> {
    return this.#update((hosts) => hosts.toSpliced(hosts.indexOf(find(hosts, name)), 1));
  }

  markInstalled(name: string): Promise<void> {
    return this.#update((hosts) => {
      find(hosts, name).installed = true;
      return hosts;
    });
  }

  /** Hears a change by any process. */
  async watch(listener: () => void): Promise<Stop> {
    await this.#home.makeRoot();
    return watchFolder(this.#folder, listener);
  }

  async #update(change: (hosts: Host[]) => Host[]): Promise<void> {
    await this.#home.makeRoot();
    await withLock(this.#folder, async () =>
      writeJson(this.#file, { hosts: change(await this.read()) }),
    );
  }
}

function find(hosts: Host[], name: string): Host {
  const host = hosts.find((one) => sameName(one.name, name));
  if (host) return host;
  const names = hosts.map((one) => one.name).join(', ');
  const fix = names ? `choose one of ${names}` : 'add it with kumiki host add';
  throw new KumikiError('not_found', `There is no host named "${name}": ${fix}.`);
}
