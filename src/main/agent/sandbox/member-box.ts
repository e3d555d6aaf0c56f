import { mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Blocked, SandboxGrants } from '../../../shared/sandbox';
import type { Environment } from '../shell/environment';
import type { Enclosure } from '../shell/shell';
import { whyBlocked } from './blocked';
import { BranchMirror, type Branches } from './branch-mirror';
import { existing, type GitAccess, gitAccess, removeLinks } from './git-access';
import type { Refusals } from './refusals';
import type { Box, Sandbox } from './sandbox';
import { type Bounds, grantedFolders } from './write-grants';

/** What the boxes of one team have in common. */
export interface BoxTerms {
  sandbox: Sandbox;
  team: string;
  branches: Branches;
  /** Stands in for the user's caches, which code outside the box would trust. */
  cache: string;
  secrets: string[];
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

/** Decides what the sandbox lets one member's commands write. */
export class MemberBox {
  readonly #mirror: BranchMirror;

  constructor(
    private readonly terms: BoxTerms,
    private readonly place: { worktree: string; temp: string; mirror: string },
  ) {
    this.#mirror = new BranchMirror(place.mirror, terms.team, terms.branches);
  }

  /** For a check, a hook or setup, which move no branch. */
  async run<T>(command: string, start: (script: string) => Promise<T>): Promise<T> {
    const git = await gitAccess(this.place.worktree);
    const result = await start(await this.terms.sandbox.wrap(command, await this.#writable(git)));
    if (git) await removeLinks(git.own);
    return result;
  }

  /** For the member's own shell. A frozen one writes only temporary files. */
  async enclose({ frozen, branch }: { frozen: boolean; branch?: string }): Promise<Enclosure> {
    const git = frozen ? undefined : await gitAccess(this.place.worktree);
    const box = frozen ? this.#bare() : await this.#writable(git);
    const mountPoints = [this.place.worktree];
    const isMirrored = git !== undefined && process.platform === 'linux';
    if (isMirrored) {
      const view = await this.#mirror.prepare(git, branch);
      box.mounts = view.mounts;
      mountPoints.push(...view.mountPoints);
    } else if (git && branch !== undefined) {
      // Seatbelt can allow single files, also ones that do not exist yet.
      const ref = join('refs', 'heads', branch);
      const files = [ref, `${ref}.lock`, join('logs', ref), 'packed-refs.lock'];
      box.filesystem.allowWrite.push(...files.map((file) => join(git.common, file)));
    }
    // A mount stays on the folder that it was made on, so one made anew needs a new box.
    const folders = await Promise.all(mountPoints.map((path) => stat(path)));
    const identities = folders.map(({ ino, birthtimeMs }) => [ino, birthtimeMs]);
    return {
      key: JSON.stringify([box.filesystem.allowWrite, box.filesystem.denyWrite, identities]),
      wrap: (script) => this.terms.sandbox.wrap(script, box),
      settle: async () => {
        if (git) await removeLinks(git.own);
        return isMirrored ? this.#mirror.publish(branch) : [];
      },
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
    const bounds = this.#bounds(await gitAccess(worktree).catch(() => undefined));
    const { folders } = await grantedFolders(grants().write, bounds);
    const writable = [worktree, temp, cache, ...folders];
    const refused = refusals.since(failure.since);
    return whyBlocked({ ...failure, bounds, grants: grants(), writable, refused });
  }

  /** The checkout may be a linked worktree, with the repository elsewhere. */
  #bounds(git: GitAccess | undefined): Bounds {
    const { bounds } = this.terms;
    const repository = git ? [{ path: git.common, name: 'the repository' }] : [];
    return { ...bounds, closed: [...bounds.closed, ...repository] };
  }

  #bare(): Box {
    const { temp } = this.place;
    return {
      filesystem: { denyRead: this.terms.secrets, allowWrite: [temp], denyWrite: [] },
      env: { TMPDIR: temp },
    };
  }

  async #writable(git: GitAccess | undefined): Promise<Box> {
    const { worktree } = this.place;
    const { cache, env: inherited, userHome } = this.terms;
    await mkdir(cache, { recursive: true });
    const { filesystem, env } = this.#bare();
    filesystem.allowWrite.push(...(await existing([worktree, cache])), ...(git?.writable ?? []));
    const granted = await grantedFolders(this.terms.grants().write, this.#bounds(git));
    granted.problems.forEach(this.terms.onProblem);
    filesystem.allowWrite.push(...granted.folders);
    filesystem.denyWrite.push(
      ...(await existing([join(worktree, '.git')])),
      ...(git?.guarded ?? []),
    );

    for (const [name, folder] of Object.entries(CACHES)) env[name] = join(cache, folder);
    if (process.platform === 'linux') {
      // Browsers are installed once, by the user, and would vanish with the cache.
      const userCache = inherited.XDG_CACHE_HOME ?? join(userHome, '.cache');
      env.PLAYWRIGHT_BROWSERS_PATH =
        inherited.PLAYWRIGHT_BROWSERS_PATH ?? join(userCache, 'ms-playwright');
    }
    return { filesystem, env };
  }
}
