import { branchRef, resolveCommit } from '../../git/refs';
import { coalesced, KeyedMutex } from '../../lib/concurrency';
import { warn } from '../../store/errors';
import type { TeamStore } from '../../store/team-store';
import type { Stop } from '../../store/watch';
import { GitHub } from '../github/api';
import type { UserEnvironment } from '../user-environment';
import { pushFixes } from './fixes';
import { look } from './look';
import { landedFixes } from './publish';

const LOOK_EVERY_MS = 60_000;

/** Follows teams' pull requests, whether or not the teams run, and pushes each fix when it lands. */
export class Follower {
  readonly #closed = new AbortController();
  /** GitHub asks for one request at a time. */
  readonly #looks = new KeyedMutex();
  readonly #pushes = new KeyedMutex();
  /** By the address of a pull request. Each remembers the last answers. */
  readonly #clients = new Map<string, GitHub>();
  readonly #watches = new Map<TeamStore, Promise<Stop>>();
  /** What it last tried to push. Hooks may be slow, so only the user has the same tried again. */
  readonly #tried = new WeakMap<TeamStore, string>();
  #timer?: NodeJS.Timeout;

  constructor(private readonly user: UserEnvironment) {}

  /** Looks at every open pull request, now and from now on. */
  followAll(): void {
    this.#timer ??= setTimeout(() => void this.#round()).unref();
  }

  async #round(): Promise<void> {
    const { home } = this.user;
    const open = new Set<TeamStore>();
    for (const name of await home.teamNames().catch(() => [])) {
      const store = home.team(name);
      const pull = await store.pullRequest.read().catch(() => undefined);
      if (pull?.state !== 'open') continue;
      open.add(store);
      await this.refresh(store).catch((error: unknown) => this.#warn(error));
    }
    for (const store of this.#watches.keys()) if (!open.has(store)) await this.#unwatch(store);
    if (this.#closed.signal.aborted) return;
    this.#timer = setTimeout(() => void this.#round(), LOOK_EVERY_MS).unref();
  }

  async refresh(store: TeamStore, { again = false } = {}): Promise<void> {
    const { signal } = this.#closed;
    await this.#looks.take(async () => {
      signal.throwIfAborted();
      const pull = await store.pullRequest.read();
      if (!pull) return;
      const options = { cwd: this.user.home.root, signal };
      const github = this.#clients.get(pull.url) ?? new GitHub(pull.url, options);
      this.#clients.set(pull.url, github);
      await look(store, pull, github, signal);
    });
    if (again) this.#tried.delete(store);
    await this.pushWhenLanded(store);
  }

  /** Pushes the fixes that have landed, and the others as they do. */
  async pushWhenLanded(store: TeamStore): Promise<void> {
    if (!this.#watches.has(store) && !this.#closed.signal.aborted) {
      const push = coalesced(() => this.#push(store).catch((error: unknown) => this.#warn(error)));
      this.#watches.set(
        store,
        store.tasks.watch(() => void push()),
      );
    }
    await this.#watches.get(store);
    await this.#push(store);
  }

  async close(): Promise<void> {
    this.#closed.abort();
    clearTimeout(this.#timer);
    await Promise.all([...this.#watches.keys()].map((store) => this.#unwatch(store)));
    await Promise.all([this.#looks, this.#pushes].map((turns) => turns.take(async () => {})));
  }

  #push(store: TeamStore): Promise<void> {
    return this.#pushes.take(async () => {
      const due = !this.#closed.signal.aborted && (await landedFixes(store));
      if (!due) return;
      const { repo, branch } = await store.config.read();
      const attempt = [await resolveCommit(repo, branchRef(branch)), ...due.fixes].join();
      if (this.#tried.get(store) === attempt) return;
      this.#tried.set(store, attempt);
      await pushFixes(this.user, store, this.#closed.signal);
    });
  }

  async #unwatch(store: TeamStore): Promise<void> {
    const watch = this.#watches.get(store);
    this.#watches.delete(store);
    await watch?.then((stop) => stop()).catch(warn);
  }

  #warn(error: unknown): void {
    if (!this.#closed.signal.aborted) warn(error);
  }
}
