import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { statOf } from '../../store/files';
import type { Repository } from '../repository';
import { gitFields, gitLines, gitText } from '../run';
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

/** Whether a filter is set up that may run a file of the tree, as Git LFS and git-crypt do not. */
export async function hasOwnFilter(cwd: string): Promise<boolean> {
  const args = ['config', '--name-only', '--get-regexp', '^filter\\..*\\.(clean|smudge|process)$'];
  const names = await gitLines(cwd, args, { ok: [1] });
  return names.some((name) => !/^filter\.(lfs\.|git-crypt)/.test(name));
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
    const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME = join(homedir(), '.config') } = process.env;
    const files = [
      join(commonDir, 'config'),
      join(own, 'config.worktree'),
      join(own, 'index'),
      GIT_CONFIG_GLOBAL ?? join(homedir(), '.gitconfig'),
      join(XDG_CONFIG_HOME, 'git', 'config'),
    ];
    const entries = await Promise.all(files.map((file) => statOf(file)));
    return entries.map((entry) => `${entry?.ino} ${entry?.ctimeMs}`).join();
  }
}
