import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { FilesystemConfig } from '@anthropic-ai/sandbox-runtime';
import type { Blocked, SandboxGrants } from '../../../shared/project/sandbox';
import { holdsPath, realPaths } from '../../lib/paths';
import { resolvePaths } from '../../project/claude/sandbox';
import type { Project } from '../../project/settings';
import type { Environment } from '../environment/environment';
import { type Failure, whyBlocked } from './blocked';
import { DeniedFiles } from './denied-files';
import { portProblems } from './network/port-relays';
import { type Bounds, grantedFolders } from './write-grants';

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

interface Places {
  repo: string;
  /** Holds the worktrees of all teams. */
  worktrees: string;
  /** Stands in for the user's caches, which code outside the sandbox would trust. */
  cache: string;
  bounds: Bounds;
}

/** What settings, rules and grants let all of a team's sandboxed commands read and write. */
export class SandboxPolicy {
  readonly denied: DeniedFiles;
  readonly secrets: string[];
  readonly #said = new Set<string>();

  constructor(
    private readonly project: Pick<Project, 'rules' | 'restrictions'>,
    private readonly places: Places,
    private readonly env: Environment,
    private readonly grants: () => SandboxGrants,
    /** A grant cannot be honoured. */
    private readonly onProblem: (text: string) => void,
  ) {
    const { repo, worktrees, bounds } = places;
    this.denied = new DeniedFiles(project.rules, { repo, userHome: bounds.userHome, worktrees });
    this.secrets = bounds.secrets;
  }

  cacheVariables(): Environment {
    const { cache, bounds } = this.places;
    const env: Environment = {};
    for (const [name, folder] of Object.entries(CACHES)) env[name] = join(cache, folder);
    if (process.platform === 'linux') {
      // Browsers are installed once, by the user, and would vanish with the cache.
      const userCache = this.env.XDG_CACHE_HOME ?? join(bounds.userHome, '.cache');
      env.PLAYWRIGHT_BROWSERS_PATH =
        this.env.PLAYWRIGHT_BROWSERS_PATH ?? join(userCache, 'ms-playwright');
    }
    return env;
  }

  /** `common` is git's common folder. */
  async writable(worktree: string, common?: string, { granted = true } = {}): Promise<string[]> {
    const { cache } = this.places;
    await mkdir(cache, { recursive: true });
    const asked = granted ? this.grants().write : [];
    const { folders, problems } = await grantedFolders(asked, this.#bounds(common));
    this.#sayOnce(problems);
    return [...(await realPaths([worktree, cache])), ...folders];
  }

  /**
   * Adds Claude Code's `sandbox.filesystem`. `needed` stay readable under a folder that is hidden
   * whole, such as the home folder.
   */
  async limit(filesystem: FilesystemConfig, worktree: string, needed: string[]): Promise<void> {
    const { repo, bounds } = this.places;
    const limits = this.project.restrictions.paths;
    this.#sayOnce(portProblems(this.grants().ports));
    const full = (paths: string[]): string[] =>
      resolvePaths(paths, bounds.userHome, [worktree, repo]);
    // The library guards a missing path with a placeholder file, which `git add` would pick up.
    filesystem.denyWrite.push(...(await realPaths(full(limits.denyWrite))));
    if (limits.denyRead.length === 0) return;
    // An exception wins over what hides it, so it must not reach into what Kumiki itself hides.
    const exceptions = (await realPaths(full(limits.allowRead))).filter(
      (path) => !filesystem.denyRead.some((hidden) => holdsPath(hidden, path)),
    );
    const kept = [...(await realPaths(needed)), ...exceptions];
    filesystem.allowRead = [...(filesystem.allowRead ?? []), ...kept];
    filesystem.denyRead.push(...full(limits.denyRead));
  }

  async whyBlocked(
    failure: Omit<Failure, 'bounds' | 'grants'>,
    common?: string,
  ): Promise<Blocked | undefined> {
    const [bounds, grants] = [this.#bounds(common), this.grants()];
    const { folders } = await grantedFolders(grants.write, bounds);
    const writable = [...failure.writable, this.places.cache, ...folders];
    return whyBlocked({ ...failure, bounds, grants, writable });
  }

  /** The checkout may be a linked worktree, with the repository elsewhere. */
  #bounds(common: string | undefined): Bounds {
    const { bounds } = this.places;
    const repository = common ? [{ path: common, name: 'the repository' }] : [];
    return { ...bounds, closed: [...bounds.closed, ...repository] };
  }

  #sayOnce(problems: string[]): void {
    for (const text of problems) {
      if (!this.#said.has(text)) this.onProblem(text);
      this.#said.add(text);
    }
  }
}
