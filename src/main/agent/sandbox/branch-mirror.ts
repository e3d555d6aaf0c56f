import { constants } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { branchPrefix, teamBranch } from '../../../shared/names';
import { namesIn, statOf } from '../../store/files';
import { removeFolder } from '../shell/ledger';
import type { GitAccess } from './git-access';

/** The repository's branches, through the one door to git. */
export interface Branches {
  list: (prefix: string) => Promise<{ name: string; commit: string }[]>;
  /** Compare-and-swap. */
  move: (fullRef: string, to: string, from: string | null) => Promise<boolean>;
}

/**
 * To move a branch, git must create a lock file beside it, and bubblewrap can open only whole
 * folders. That folder also holds the team branch. So a box gets a private copy of it, and after each
 * command the member's own branch, and no other, is moved to match.
 */
export class BranchMirror {
  readonly #copied = new Map<string, string>();
  #packedVersion?: string;

  constructor(
    private readonly folder: string,
    private readonly team: string,
    private readonly branches: Branches,
  ) {}

  /** Before each command: brings the copy up to date, and tells how a box must mount it. */
  async prepare(
    git: GitAccess,
    own: string | undefined,
  ): Promise<{ mounts: string[]; mountPoints: string[] }> {
    const { common } = git;
    const refs = join('refs', 'heads', branchPrefix(this.team));
    const copies = [
      { source: join(this.folder, 'refs'), target: join(common, refs) },
      { source: join(this.folder, 'logs'), target: join(common, 'logs', refs) },
    ];
    const names = await namesIn(common);
    if (names.includes('reftable')) return { mounts: [], mountPoints: [] };
    for (const folder of copies.flatMap(({ source, target }) => [source, target])) {
      await mkdir(folder, { recursive: true });
    }
    await this.#refresh(own);

    const entries = [...new Set([...names, 'logs'])]
      .filter((name) => !name.startsWith('packed-refs') && !name.endsWith('.lock'))
      .map((name) => join(common, name));
    const inPlace = (how: string, paths: string[]): string[] =>
      paths.flatMap((path) => [how, path, path]);
    const mounts = [
      // Git also locks `packed-refs` to tidy up after a commit, so `.git` itself is made anew.
      ...['--tmpfs', common],
      ...inPlace('--ro-bind-try', entries),
      ...['--ro-bind', await this.#copyPackedRefs(common), join(common, 'packed-refs')],
      ...inPlace('--bind', git.writable),
      ...inPlace('--ro-bind', git.guarded),
      ...copies.flatMap(({ source, target }) => ['--bind', source, target]),
    ];
    return { mounts, mountPoints: copies.map(({ target }) => target) };
  }

  /** Resolves to remarks on what seemed to work in the box, and did not. */
  async publish(own: string | undefined): Promise<string[]> {
    const remarks: string[] = [];
    const shared = teamBranch(this.team);
    if ((await this.#read(shared)) !== this.#copied.get(shared)) {
      remarks.push(`Your change to ${shared} was dropped: it moves only when a task lands.`);
    }
    if (own === undefined) return remarks;
    const from = this.#copied.get(own);
    const to = await this.#read(own);
    if (from === undefined || to === undefined || to === from) return remarks;
    const moved = await this.branches.move(`refs/heads/${own}`, to, from).catch(() => false);
    if (!moved) {
      remarks.push(`${own} could not be moved to ${to}. Your files are as you left them.`);
    }
    return remarks;
  }

  /** Brings the copy up to date, and undoes what a command did to the branches that matter. */
  async #refresh(own: string | undefined): Promise<void> {
    const prefix = branchPrefix(this.team);
    const listed = (await this.branches.list(prefix)).filter(
      ({ name }) => name === prefix + basename(name),
    );
    const stale = new Set(this.#copied.keys());
    for (const { name, commit } of listed) {
      stale.delete(name);
      const matters = name === own || name === teamBranch(this.team);
      const copy = matters ? await this.#read(name) : this.#copied.get(name);
      if (copy !== commit) await this.#write(name, commit);
      this.#copied.set(name, commit);
    }
    for (const name of stale) {
      this.#copied.delete(name);
      await removeFolder(this.#pathOf(name));
    }
  }

  /** Written in place, as a mount would stay on a file that was replaced. */
  async #copyPackedRefs(common: string): Promise<string> {
    const [original, copy] = [join(common, 'packed-refs'), join(this.folder, 'packed-refs')];
    const stats = await statOf(original);
    const version = JSON.stringify([stats?.ino, stats?.mtimeMs]);
    if (version !== this.#packedVersion) {
      await writeFile(copy, stats ? await readFile(original) : '');
    }
    this.#packedVersion = version;
    return copy;
  }

  #pathOf(branch: string): string {
    return join(this.folder, 'refs', basename(branch));
  }

  /** A command may have put anything there, so links are not followed. */
  async #read(branch: string): Promise<string | undefined> {
    const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const text = await readFile(this.#pathOf(branch), { encoding: 'utf8', flag }).catch(() => '');
    return /^([0-9a-f]{40}|[0-9a-f]{64})\n$/.exec(text)?.[1];
  }

  async #write(branch: string, commit: string): Promise<void> {
    const draft = join(this.folder, 'draft');
    await writeFile(draft, `${commit}\n`);
    await rename(draft, this.#pathOf(branch)).catch(async () => {
      await removeFolder(this.#pathOf(branch));
      await rename(draft, this.#pathOf(branch));
    });
  }
}
