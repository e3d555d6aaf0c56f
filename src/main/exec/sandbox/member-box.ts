import { mkdir, realpath } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { branchPrefix } from '../../../shared/names';
import type { Blocked, SandboxGrants } from '../../../shared/sandbox';
import { commonDirNamedBy } from '../../git/worktree/admin';
import { statOf } from '../../store/files';
import { mapInSlices } from '../../lib/concurrency';
import type { PathLimits } from '../../project/claude/sandbox';
import type { RegistryView } from '../registries/registries';
import type { Environment } from '../environment/environment';
import type { Enclosure } from '../shell/shell';
import { whyBlocked } from './blocked';
import { prepareGit } from './boxed-git';
import { type DeniedFiles, deniedIn } from './denied-files';
import { recordEntrance } from './network/dev-servers';
import { portProblems } from './network/port-relays';
import { limitPaths } from './path-limits';
import type { Refusals } from './network/refusals';
import type { Box, Sandbox } from './sandbox';
import { type Bounds, grantedFolders } from './write-grants';

/** What the boxes of one team have in common. */
export interface BoxTerms {
  sandbox: Sandbox;
  team: string;
  denied: DeniedFiles;
  /** Stands in for the user's caches, which code outside the box would trust. */
  cache: string;
  secrets: string[];
  /** From Claude Code's settings. */
  limits: PathLimits;
  repo: string;
  userHome: string;
  env: Environment;
  grants: () => SandboxGrants;
  bounds: Bounds;
  refusals: Refusals;
  /** A grant cannot be honoured. */
  onProblem: (text: string) => void;
}

/** Variables that move a tool's downloads, and the folder that each gets in the cache. */
const CACHES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  PNPM_HOME: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-berry',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOPATH: 'go',
  GOMODCACHE: 'go-mod',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  GRADLE_USER_HOME: 'gradle',
};

/** The library takes these for a pattern, and cannot escape them. */
const asPattern = (path: string): string => path.replace(/[*[\]]/g, '?');

interface Use {
  /** Its changes are thrown away, which those in a granted folder could not be. */
  scratch?: boolean;
  /** It writes only temporary files. */
  frozen: boolean;
  /** The branch of the member's task. */
  branch?: string;
  /** A command of the user's, which may build files that agents must not edit. */
  isUsers?: boolean;
  onEntrance?: Box['onEntrance'];
}

/** Decides what the sandbox lets one member's commands read and write. */
export class MemberBox {
  #denied: string[] = [];

  constructor(
    private readonly terms: BoxTerms,
    private readonly place: {
      member: string;
      /** The file that says how its shell's servers are reached. */
      entranceRecord: string;
      worktree: string;
      temp: string;
      bin: string;
      registries: RegistryView;
    },
  ) {}

  /** For a check, a hook or setup, which move no branch. A prompt calls the command `shown`. */
  async run<T>(
    command: string,
    start: (script: string) => Promise<T>,
    { shown, ...use }: Pick<Use, 'branch' | 'onEntrance'> & { shown: string },
  ): Promise<T> {
    const { wrap, settle } = await this.enclose({ ...use, frozen: false, isUsers: true });
    const result = await start(await wrap(`${this.#label(shown)}; ${command}`));
    await settle?.();
    return result;
  }

  async enclose({ frozen, branch, scratch, isUsers, onEntrance }: Use): Promise<Enclosure> {
    const { worktree, bin } = this.place;
    const { hidden, hiddenHere, hiddenBlobs, readOnly } = await this.terms.denied.find(worktree);
    this.#denied = [...hiddenHere, ...readOnly.map((path) => relative(worktree, path))];
    const view = { prefix: branchPrefix(this.terms.team), branch, hidden: hiddenHere, hiddenBlobs };
    const may = frozen ? 'read' : isUsers ? 'stage' : 'commit';
    const git = await prepareGit(worktree, bin, view, may);
    const folders = scratch ? [] : this.terms.grants().write;
    const box = frozen ? this.#bare() : await this.#writable(git?.common, folders);
    const { filesystem } = box;
    filesystem.denyRead = [
      ...filesystem.denyRead,
      ...[...hidden, ...(git?.hidden ?? [])].map(asPattern),
    ];
    if (hidden.length > 0) filesystem.allowRead = [worktree];
    if (!frozen) {
      filesystem.allowWrite.push(...(git?.writable ?? []));
      filesystem.denyWrite.push(
        ...(await existing([join(worktree, '.git')])),
        ...(git?.guarded ?? []),
      );
      if (!isUsers) filesystem.denyWrite.push(...readOnly);
    }
    const { limits, repo, userHome } = this.terms;
    const needed = [worktree, bin, ...(git ? [git.common] : [])];
    await limitPaths(
      filesystem,
      limits,
      { worktree, repo, userHome },
      { needed: await existing(needed), existing },
    );
    Object.assign(box.env, this.place.registries.env);
    box.mounts = [...(box.mounts ?? []), ...this.place.registries.mounts, ...(git?.mounts ?? [])];
    box.onEntrance = isUsers
      ? onEntrance
      : (path) => recordEntrance(this.place.entranceRecord, path);
    portProblems(this.terms.grants().ports).forEach(this.terms.onProblem);

    // A mount stays on the file or folder that it was made on, so one made anew needs a new box.
    const mounted = [worktree, ...(git?.writable ?? []), ...filesystem.denyWrite, ...hidden];
    const identities = await mapInSlices(mounted, async (path) => {
      const stats = await statOf(path);
      return [stats?.ino, stats?.birthtimeMs];
    });
    return {
      key: JSON.stringify([filesystem, identities, await this.terms.sandbox.revision(box)]),
      prelude: (command) => this.#label(command),
      wrap: (script) => this.terms.sandbox.wrap((git?.preamble ?? '') + script, box),
      settle: git?.settle,
    };
  }

  /** Whether this box is why a command failed, which began at `since`. */
  async explain(failure: {
    command: string;
    output: string;
    since: number;
    ownPort?: number;
  }): Promise<Blocked | undefined> {
    const { worktree, temp } = this.place;
    const { cache, grants, refusals } = this.terms;
    const denied = deniedIn(failure.output, this.#denied);
    if (denied) {
      return { why: `A deny rule covers ${denied}, so the sandbox keeps commands from it.` };
    }
    const bounds = this.#bounds(await commonDirNamedBy(worktree).catch(() => undefined));
    const { folders } = await grantedFolders(grants().write, bounds);
    const writable = [worktree, temp, cache, ...folders];
    const refused = refusals.since(failure.since);
    return whyBlocked({ ...failure, bounds, grants: grants(), writable, refused });
  }

  /** The checkout may be a linked worktree, with the repository elsewhere. */
  #bounds(common: string | undefined): Bounds {
    const { bounds } = this.terms;
    const repository = common ? [{ path: common, name: 'the repository' }] : [];
    return { ...bounds, closed: [...bounds.closed, ...repository] };
  }

  #label(command: string): string {
    return this.terms.sandbox.askers.label({ member: this.place.member, command });
  }

  #bare(): Box {
    const { worktree, temp } = this.place;
    return {
      filesystem: { denyRead: this.terms.secrets, allowWrite: [temp], denyWrite: [] },
      // Beside its temporary folder lie the files that Kumiki prepares for it.
      own: [worktree, dirname(temp)],
      env: { TMPDIR: temp },
    };
  }

  async #writable(common: string | undefined, folders: string[]): Promise<Box> {
    const { worktree } = this.place;
    const { cache, env: inherited, userHome } = this.terms;
    await mkdir(cache, { recursive: true });
    const box = this.#bare();
    const { filesystem, env } = box;
    filesystem.allowWrite.push(...(await existing([worktree, cache])));
    const granted = await grantedFolders(folders, this.#bounds(common));
    granted.problems.forEach(this.terms.onProblem);
    filesystem.allowWrite.push(...granted.folders);

    for (const [name, folder] of Object.entries(CACHES)) env[name] = join(cache, folder);
    if (process.platform === 'linux') {
      // Browsers are installed once, by the user, and would vanish with the cache.
      const userCache = inherited.XDG_CACHE_HOME ?? join(userHome, '.cache');
      env.PLAYWRIGHT_BROWSERS_PATH =
        inherited.PLAYWRIGHT_BROWSERS_PATH ?? join(userCache, 'ms-playwright');
    }
    return box;
  }
}

/** The library guards a missing path with a placeholder file, which `git add` would pick up. */
async function existing(paths: string[]): Promise<string[]> {
  const found = await Promise.all(paths.map((path) => realpath(path).catch(() => undefined)));
  return found.filter((path) => path !== undefined);
}
