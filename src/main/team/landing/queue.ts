import type { Progress } from '../../../shared/task';
import { checkoutsOf } from '../../git/worktree/admin';
import { buildPinned, unpinAll } from '../../git/safety/pin';
import { branchRef, moveRef } from '../../git/refs';
import { KeyedMutex } from '../../lib/concurrency';
import { warn } from '../../store/errors';
import type { Background } from '../background';
import type { TeamBranch } from '../team-branch';
import { buildCandidate, type Candidate, type Work } from './candidate';
import type { WorkReport } from './check/check-work';
import { CheckOdds } from './check/odds';

/** git announces no checkout, so a landing that waits for one to end has to look again. */
const CHECKED_OUT_RETRY_MS = 1000;

/** The team's check as it is now. With no command, work lands unchecked. */
interface CheckInEffect {
  readonly command: string | undefined;
  /** Once it changes, earlier results say nothing. */
  readonly key: string;
  readonly parallel: number;
}

interface LandingJob extends Work {
  signal: AbortSignal;
  check: (
    what: { base: string; commit: string; command: string },
    signal: AbortSignal,
  ) => Promise<WorkReport>;
  onStage: (stage: 'queued' | 'checking', waitsFor?: string) => void;
  /** Records the move that is about to be made, or throws to call it off. */
  beforeMove: (move: Pick<Progress, 'landing' | 'stat' | 'check'>) => Promise<void>;
  /** Records that it has landed, and says so. The next job does not wait for this; `hold` does. */
  finish: (landed: Landed) => Promise<string>;
}

export type Landed = { base: string } & (
  { kind: 'landed'; commit: string; report?: WorkReport } | { kind: 'unchanged' }
);

export type TurnedAway = { base: string } & (
  Exclude<Candidate, { kind: 'commit' | 'unchanged' }> | { kind: 'failed'; report: WorkReport }
);

type Landing = TurnedAway | { kind: 'done'; outcome: string };

interface Attempt {
  base: string;
  key: string;
  candidate: Candidate;
  cancel: AbortController;
  report?: WorkReport;
  checking: boolean;
}

interface Slot {
  job: LandingJob;
  resolve: (landing: Landing | Promise<Landing>) => void;
  reject: (error: unknown) => void;
  attempt?: Attempt;
}

/**
 * Lands one job at a time, in order. The checks of those behind run meanwhile, each on top of the
 * jobs ahead. An attempt counts only if its base turns out to be the team branch's very tip, so
 * work that fails can never leak into another's result. A failure wastes the checks behind it, so
 * the more of them fail, the fewer run ahead.
 */
export class LandingQueue {
  #slots: Slot[] = [];
  #due = false;
  #working: Promise<void> | undefined;
  /** Why nothing may land just now. */
  #heldFor: string | undefined;
  readonly #holds = new KeyedMutex();
  #finishing: Promise<unknown> = Promise.resolve();
  readonly #odds = new CheckOdds();
  #retry: NodeJS.Timeout | undefined;
  /** At first, for those that a crash may have left. */
  #mayHavePins = true;

  constructor(
    private readonly branch: TeamBranch,
    private readonly check: CheckInEffect,
    private readonly background: Background,
  ) {}

  async land(job: LandingJob): Promise<Landing> {
    job.signal.throwIfAborted();
    const review = (): void => this.review();
    job.signal.addEventListener('abort', review);
    try {
      return await new Promise((resolve, reject) => {
        this.#slots.push({ job, resolve, reject });
        if (this.#slots.length > 1) job.onStage('queued');
        this.review();
      });
    } finally {
      job.signal.removeEventListener('abort', review);
    }
  }

  /** Looks at the queue again: a job came or went, a check ended, or the check has changed. */
  review(): void {
    this.#due = true;
    if (this.#working || this.#slots.length === 0) return;
    this.#working = this.#work();
    this.background.track(this.#working);
  }

  /** Gives `change` the team branch to itself, with every landing so far recorded. */
  hold<Result>(waitsFor: string, change: () => Promise<Result>): Promise<Result> {
    return this.#holds.take(async () => {
      this.#heldFor = waitsFor;
      try {
        this.review();
        await this.#working;
        await this.#finishing;
        return await change();
      } finally {
        this.#heldFor = undefined;
        for (const { job } of this.#slots) job.onStage('queued');
        this.review();
      }
    });
  }

  async #work(): Promise<void> {
    // The caller stores this promise before any step runs.
    await Promise.resolve();
    while (this.#due) {
      this.#due = false;
      clearTimeout(this.#retry);
      for (const slot of this.#slots) {
        if (slot.job.signal.aborted) this.#drop(slot, slot.job.signal.reason);
      }
      const [first] = this.#slots;
      if (this.#heldFor) {
        for (const slot of this.#slots) this.#callOff(slot, this.#heldFor);
      } else if (first) {
        await this.#advance(first).catch((error: unknown) => this.#drop(first, error));
      }
      if (this.#slots.length === 0 && this.#mayHavePins) {
        this.#mayHavePins = false;
        await unpinAll(this.branch.repo, this.branch.name).catch(warn);
      }
    }
    this.#working = undefined;
  }

  async #advance(first: Slot): Promise<void> {
    const { command, parallel } = this.check;
    let base = await this.branch.tip();
    let room = command ? this.#odds.depth : 1;
    let hasGap = false;
    for (const slot of this.#slots.slice(0, command ? parallel : 1)) {
      hasGap ||= room <= 0 && slot.attempt?.base !== base;
      if (hasGap) {
        if (slot.attempt) this.#callOff(slot);
        continue;
      }
      try {
        const { candidate, report, checking } = await this.#attempt(slot, base);
        if (slot === first && (await this.#finish(slot))) return;
        if (checking) room--;
        if (candidate.kind === 'commit' && report?.result.passed !== false) base = candidate.commit;
      } catch (error) {
        this.#drop(slot, error);
        return;
      }
    }
  }

  #callOff(slot: Slot, waitsFor?: string): void {
    slot.attempt?.cancel.abort();
    slot.attempt = undefined;
    slot.job.onStage('queued', waitsFor);
  }

  async #attempt(slot: Slot, base: string): Promise<Attempt> {
    const { command, key } = this.check;
    if (slot.attempt?.base === base && slot.attempt.key === key) return slot.attempt;
    slot.attempt?.cancel.abort();
    const { repo, name, identity } = this.branch;
    const candidate = await buildPinned(
      repo,
      { holder: name, base },
      () => buildCandidate(repo.root, base, slot.job, identity),
      (built) => {
        if (built.kind !== 'commit' || built.commit === slot.job.change.commit) return undefined;
        this.#mayHavePins = true;
        return built.commit;
      },
    );
    const attempt: Attempt = {
      base,
      key,
      candidate,
      cancel: new AbortController(),
      checking: false,
    };
    slot.attempt = attempt;
    if (command && candidate.kind === 'commit') {
      this.background.track(this.#check(slot, attempt, candidate.commit, command));
    }
    return attempt;
  }

  async #check(slot: Slot, attempt: Attempt, commit: string, command: string): Promise<void> {
    const { signal } = attempt.cancel;
    attempt.checking = true;
    // A check may pin a commit of its own.
    this.#mayHavePins = true;
    slot.job.onStage('checking');
    try {
      const report = await slot.job.check({ base: attempt.base, commit, command }, signal);
      if (signal.aborted) return;
      Object.assign(attempt, { report, checking: false });
      this.#odds.note(report.result.passed);
      if (slot !== this.#slots[0]) slot.job.onStage('queued');
      this.review();
    } catch (error) {
      if (!signal.aborted) this.#drop(slot, error);
    }
  }

  /** Settles the first job, if it can be settled now. */
  async #finish(slot: Slot): Promise<boolean> {
    if (!slot.attempt || slot.attempt.checking) return false;
    const { base, candidate, report } = slot.attempt;
    if (candidate.kind === 'unchanged') return this.#settleLanded(slot, { ...candidate, base });
    if (candidate.kind !== 'commit') return this.#settle(slot, { ...candidate, base });
    if (report?.result.passed === false) {
      return this.#settle(slot, { kind: 'failed', report, base });
    }

    const { repo, name: branch } = this.branch;
    const [holder] = await checkoutsOf(repo, branch);
    if (holder) {
      const fix = holder.branch ? 'switch away' : 'end the rebase or bisect, and switch away';
      slot.job.onStage(
        'queued',
        `${branch} is checked out in ${holder.path}: ${fix} from it there`,
      );
      this.#retry = setTimeout(() => this.review(), CHECKED_OUT_RETRY_MS);
      return false;
    }
    const { commit, stat } = candidate;
    await slot.job.beforeMove({ landing: { from: base, to: commit }, stat, check: report?.result });
    if (await moveRef(repo.root, branchRef(branch), commit, base, 'kumiki: land')) {
      return this.#settleLanded(slot, { kind: 'landed', commit, base, report });
    }
    // Someone else moved the branch, so everything is built again on its new tip.
    this.review();
    return true;
  }

  #settleLanded(slot: Slot, landed: Landed): true {
    const done = slot.job.finish(landed).then((outcome) => ({ kind: 'done' as const, outcome }));
    this.#finishing = Promise.allSettled([this.#finishing, done]).then(() => undefined);
    return this.#settle(slot, done);
  }

  #settle(slot: Slot, landing: Landing | Promise<Landing>): true {
    this.#remove(slot);
    slot.resolve(landing);
    return true;
  }

  #drop(slot: Slot, error: unknown): void {
    this.#remove(slot);
    slot.reject(error);
  }

  #remove(slot: Slot): void {
    slot.attempt?.cancel.abort();
    this.#slots = this.#slots.filter((other) => other !== slot);
    this.review();
  }
}
