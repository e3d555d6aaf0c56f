import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { statOf } from '../../store/files';
import { isInstalledFilter } from '../settings/driver-commands';
import { LIST_SETTINGS, parseSettings } from '../settings/drivers';
import type { Repository } from '../repository';
import { gitFields, gitText } from '../run';
import { settingsFiles, stampOfAll } from '../settings/files';
import { adminNamedBy } from '../worktree/admin';

/** Asked without our own override of `core.hooksPath`. */
export async function hooksFolder(cwd: string): Promise<string> {
  return resolve(cwd, await gitText(cwd, ['rev-parse', '--git-path', 'hooks'], { hooks: true }));
}

/** Whether git would run the hook `name` from that folder. */
export function hasHook(folder: string, name: string): Promise<boolean> {
  return access(join(folder, name), constants.X_OK).then(
    () => true,
    () => false,
  );
}

/** The commands of the filters that may run a file of the tree. */
export async function ownFilters(cwd: string): Promise<string[]> {
  const { drivers } = parseSettings(await gitText(cwd, LIST_SETTINGS));
  return drivers
    .filter((one) => one.key.startsWith('filter.') && !isInstalledFilter(one))
    .map(({ command }) => command);
}

/**
 * Where a checkout's hooks are. Every landing asks, so git is asked again only once its settings or
 * the checkout's index have changed.
 */
export class CheckoutHooks {
  #state = '';
  readonly #answers = new Map<string, Promise<string[]>>();

  constructor(readonly repo: Repository) {}

  async folder(): Promise<string> {
    return (await this.#ask('', async () => [await hooksFolder(this.repo.root)])).join();
  }

  /** The tracked files whose paths end as one of the globs does. */
  tracked(globs: string[]): Promise<string[]> {
    const pathspecs = globs.map((glob) => `:(glob)**/${glob}`);
    const args = ['ls-files', '-z', '--', ...pathspecs];
    return this.#ask(globs.join(), () => gitFields(this.repo.root, args));
  }

  async #ask(question: string, read: () => Promise<string[]>): Promise<string[]> {
    const state = await this.#readState();
    if (state !== this.#state) this.#answers.clear();
    this.#state = state;
    const answer = this.#answers.get(question) ?? read();
    this.#answers.set(question, answer);
    answer.catch(() => this.#answers.delete(question));
    return answer;
  }

  async #readState(): Promise<string> {
    const { root, commonDir } = this.repo;
    const own = (await statOf(join(root, '.git')))?.isFile() ? await adminNamedBy(root) : commonDir;
    return stampOfAll([...settingsFiles(commonDir, own), join(own, 'index')]);
  }
}
