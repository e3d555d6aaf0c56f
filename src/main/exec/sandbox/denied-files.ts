import { readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import ignore from 'ignore';
import { adminFolders } from '../../git/worktree/admin';
import { recentBlobs } from '../../git/read/recent-blobs';
import { commonDirOf } from '../../git/open';
import { stateDir } from '../../git/repository';
import { mapLimited } from '../../lib/concurrency';
import { holdsPath } from '../../lib/paths';
import { pathMatcher, type PathMatcher } from '../../project/rules/paths';
import { type Rules, specificRules } from '../../project/rules/rules';

/** Not searched: they are huge, and a rule such as `Read(*.pem)` would break what is installed. */
const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv', 'venv', 'site-packages']);
/** Each is a mount on the command line. What lands is checked whole. */
const MAX_READ_ONLY = 200;
/** A rule that covers a file of this name in a folder covers all that is there. */
const ANY_NAME = '\u0001';

export interface Denied {
  /** What commands can neither read nor write, in any checkout of the repository. */
  hidden: string[];
  /** Those in the member's worktree, relative to it. */
  hiddenHere: string[];
  /** Earlier versions of them, which git could show. */
  hiddenBlobs: string[];
  /** In the member's worktree. */
  readOnly: string[];
}

interface Places {
  repo: string;
  userHome: string;
  /** The folder with the worktrees of all teams. */
  worktrees: string;
}

/** Finds the files that deny rules cover, as a sandbox needs them by path. */
export class DeniedFiles {
  #blobs?: Promise<string[]>;
  #commonDir?: Promise<string | undefined>;

  constructor(
    private readonly rules: Rules,
    private readonly places: Places,
  ) {}

  /** As they are now, for a command in `worktree`. With `alone`, it never sees the other worktrees. */
  async find(worktree: string, { alone = false } = {}): Promise<Denied> {
    const [here, elsewhere, unwritable, hiddenBlobs] = await Promise.all([
      this.#search(worktree, 'read'),
      this.#inUsersCheckouts(worktree),
      this.#search(worktree, 'edit'),
      this.#pastVersions(),
    ]);
    const hidden = [...here, ...elsewhere];
    const isHidden = (path: string): boolean => here.some((one) => holdsPath(one, path));
    return {
      // Worktrees come and go while a command runs, so all the others are hidden whole.
      hidden: alone || hidden.length > 0 ? [...hidden, ...(await this.#kumikisCopies())] : [],
      hiddenHere: here.map((path) => relative(worktree, path)),
      hiddenBlobs,
      readOnly: unwritable.filter((path) => !isHidden(path)).slice(0, MAX_READ_ONLY),
    };
  }

  /** The rule that covers a file or a folder that `find` gave, relative to `worktree`. */
  ruleFor(worktree: string, path: string): string | undefined {
    const inside = join(worktree, path, ANY_NAME);
    return this.#matcher('read', worktree)(inside) ?? this.#matcher('edit', worktree)(inside);
  }

  /** Of each rule, the last part that is no bare wildcard: what it covers has that in its path. */
  #names(tool: 'read' | 'edit'): string[] {
    return specificRules(this.rules.deny, tool).flatMap(({ specifier }) => {
      if (!this.#mayReachRepo(specifier)) return [];
      const parts = specifier.replace(/^[~.]\//, '').split('/');
      const name = parts.findLast((part) => !/^\**$/.test(part)) ?? '*';
      return name.normalize();
    });
  }

  /** `Read(~/.aws/**)` is no reason to search a repository. */
  #mayReachRepo(specifier: string): boolean {
    const { repo, userHome, worktrees } = this.places;
    if (!/^[/~]\//.test(specifier)) return true;
    const fixed = specifier.slice(1).replace(/[^/]*[*?[\\].*/s, '');
    const path = join(specifier.startsWith('~') ? userHome : '/', fixed);
    return [repo, worktrees].some((top) => holdsPath(top, path) || holdsPath(path, top));
  }

  #matcher(tool: 'read' | 'edit', worktree: string): PathMatcher {
    const deny = specificRules(this.rules.deny, tool).map(({ text }) => text);
    return pathMatcher({ ...this.rules, deny }, 'deny', tool, { ...this.places, worktree });
  }

  async #search(top: string, tool: 'read' | 'edit'): Promise<string[]> {
    const names = this.#names(tool);
    if (names.length === 0) return [];
    // The rules are slow to match, so only paths with one of these names are put to them.
    const telling = ignore({ allowRelativePaths: true }).add(names.map((name) => `/${name}`));
    const isTelling = (name: string): boolean => telling.ignores(name.normalize());
    const match = this.#matcher(tool, top);
    const found: string[] = [];
    const visit = async ([folder, isLikely]: [string, boolean]): Promise<[string, boolean][]> => {
      const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
      return entries.flatMap((entry): [string, boolean][] => {
        if (NOT_SEARCHED.has(entry.name)) return [];
        const path = join(folder, entry.name);
        const likely = isLikely || isTelling(entry.name);
        if (likely && (match(path) ?? (!entry.isFile() && match(join(path, ANY_NAME))))) {
          // To guard a link from writing, the library would put an empty file in its place.
          if (tool === 'read' || !entry.isSymbolicLink()) found.push(path);
          return [];
        }
        return entry.isDirectory() && path !== this.places.worktrees ? [[path, likely]] : [];
      });
    };
    const isAllLikely = this.places.repo.split('/').filter(Boolean).some(isTelling);
    for (let level: [string, boolean][] = [[top, isAllLikely]]; level.length > 0;) {
      level = (await mapLimited(level, visit)).flat();
    }
    return found.sort();
  }

  async #inUsersCheckouts(worktree: string): Promise<string[]> {
    if (this.#names('read').length === 0) return [];
    const { repo: root } = this.places;
    const commonDir = await (this.#commonDir ??= commonDirOf(root));
    const linked = commonDir ? [...(await adminFolders({ root, commonDir })).keys()] : [];
    const main = commonDir?.endsWith('/.git') ? [commonDir.slice(0, -'/.git'.length)] : [];
    const kumikis = await this.#kumikisCopies();
    const users = [...new Set([root, ...main, ...linked.sort()])].filter(
      (path) => path !== worktree && !kumikis.some((one) => holdsPath(one, path)),
    );
    return (await Promise.all(users.map((path) => this.#search(path, 'read')))).flat();
  }

  async #kumikisCopies(): Promise<string[]> {
    const { repo: root, worktrees } = this.places;
    const commonDir = await this.#commonDir;
    return [worktrees, ...(commonDir ? [stateDir({ root, commonDir })] : [])];
  }

  /** Looked up once: no team adds to them, as no change to such a file lands. */
  #pastVersions(): Promise<string[]> {
    if (this.#names('read').length === 0) return Promise.resolve([]);
    const { repo } = this.places;
    const match = this.#matcher('read', repo);
    this.#blobs ??= recentBlobs(repo, this.#names('read')).then(
      (blobs) => blobs.filter(({ path }) => match(join(repo, path))).map(({ id }) => id),
      (error: unknown) => {
        this.#blobs = undefined;
        throw error;
      },
    );
    return this.#blobs;
  }
}

/** Which of the `denied` paths, relative to the worktree, a failed command could not get at. */
export function deniedIn(output: string, denied: string[]): string | undefined {
  const refusal =
    /permission denied|not permitted|read-only file|resource busy|EACCES|EROFS|EBUSY/i;
  const lines = output.split('\n').filter((line) => refusal.test(line));
  return denied.find((path) => lines.some((line) => line.includes(path)));
}

/** Which of the `hidden` paths the output names. Many a program takes such a file to be missing. */
export function namedIn(output: string, hidden: string[]): string | undefined {
  const words = output.split(/[\s'"`:,;()[\]]+/).map((word) => `/${word.replace(/\.$/, '')}/`);
  return hidden.find((path) => words.some((word) => word.includes(`/${path}/`)));
}
