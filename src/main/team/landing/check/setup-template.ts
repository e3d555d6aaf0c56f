/**
 * Setup runs once, in a worktree that nothing else runs in, and new worktrees get a copy of what it
 * made. Where a copy may differ from running it, there is none, and each worktree runs its own.
 */
import { rm } from 'node:fs/promises';
import { aborted } from 'node:util';
import { readTree } from '../../../git/read/tree';
import type { CommandRunner } from '../../../exec/command-runner';
import { KeyedMutex } from '../../../lib/concurrency';
import type { SettingsInEffect } from '../../settings-in-effect';
import type { TeamBranch } from '../../team-branch';
import type { SetupTarget } from '../../worktree/setup';
import { copyEntries, holdsOwnPath } from './setup-copy';
import { installsOnlyPackages } from './setup-inputs';
import type { CheckWorktree, Contents } from './worktree';

interface Made {
  stamp: string;
  onlyFor?: string;
  /** Absent if setup failed, or if what it made cannot be moved. */
  entries?: string[];
}

export class SetupTemplate {
  readonly #mutex = new KeyedMutex();
  readonly #copies = new Set<Promise<unknown>>();
  readonly #listeners = new Set<SetupTarget['onOutput']>();
  #made?: Made;

  constructor(
    private readonly worktree: CheckWorktree,
    private readonly branch: TeamBranch,
    private readonly inEffect: SettingsInEffect,
    private readonly runnerAt: (port: number) => CommandRunner,
    /** The run's: setup serves all, so it outlasts one that stops waiting. */
    private readonly signal: AbortSignal,
  ) {}

  /** Begins before any worktree asks. A fault here comes up again in that worktree's own setup. */
  start(): void {
    this.#mutex.take(async () => this.#entriesFor(await this.branch.tip())).catch(() => undefined);
  }

  /** Resolves once nothing is under way. */
  async settled(): Promise<void> {
    await this.#mutex.take(() => Promise.allSettled(this.#copies));
  }

  /** False if the worktree has to run setup itself. No process may be able to write to it. */
  async copyTo({ path, commit, signal, onOutput }: SetupTarget): Promise<boolean> {
    this.#listeners.add(onOutput);
    const begun = this.#mutex.take(async () => {
      const entries = await this.#entriesFor(commit);
      if (!entries || signal.aborted) return undefined;
      const { path: from, copiesFolder: via } = this.worktree;
      const copy = copyEntries(entries, { from, via, to: path }, signal);
      this.#copies.add(copy);
      // In an object, so that copies run side by side.
      return { copy: copy.finally(() => this.#copies.delete(copy)) };
    });
    const isCopied = await Promise.race([begun, aborted(signal, begun)])
      .then((started) => started?.copy ?? false)
      .catch(() => false);
    this.#listeners.delete(onOutput);
    signal.throwIfAborted();
    return isCopied;
  }

  /** It follows the team branch, and serves any commit for which setup would make the same. */
  async #entriesFor(commit: string): Promise<string[] | undefined> {
    const { commands, copied } = this.inEffect;
    const { setup } = commands;
    if (
      !setup ||
      !(await installsOnlyPackages(setup, () => readTree(this.branch.repo.root, commit)))
    ) {
      return undefined;
    }
    const contents = { commit, setup, copied };
    const stamp = await this.worktree.stampOf(contents);
    const fits = (made?: Made): boolean =>
      made?.stamp === stamp && (made.onlyFor ?? commit) === commit;
    if (!fits(this.#made)) {
      const atTip = { ...contents, commit: await this.branch.tip() };
      const mayFit =
        atTip.commit === commit ||
        (this.#made?.stamp !== stamp && (await this.worktree.stampOf(atTip)) === stamp);
      if (!mayFit) return undefined;
      await Promise.allSettled(this.#copies);
      this.#made = { stamp };
      this.#made = { stamp, ...(await this.#make(atTip)) };
    }
    return fits(this.#made) ? this.#made?.entries : undefined;
  }

  async #make(contents: Contents & { setup: string }): Promise<Omit<Made, 'stamp'>> {
    const { worktree, signal } = this;
    signal.throwIfAborted();
    await rm(worktree.copiesFolder, { recursive: true, force: true });
    const preparation = await worktree.prepare(contents);
    if (!preparation.isWarm) {
      const runner = this.runnerAt(preparation.port);
      const onOutput = (text: string): void => this.#listeners.forEach((hear) => hear?.(text));
      const { passed } = await runner
        .runUnattended({ kind: 'setup', command: contents.setup, signal, onOutput })
        .finally(() => runner.close());
      if (passed) await preparation.keep();
    }
    const { fromSetup, onlyFor } = (await worktree.record()) ?? {};
    if (!fromSetup || (await holdsOwnPath(worktree.path, fromSetup))) return {};
    return { onlyFor, entries: fromSetup };
  }
}
