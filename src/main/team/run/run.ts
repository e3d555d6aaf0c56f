import { EventEmitter, once, setMaxListeners } from 'node:events';
import type { MemberStatus, TeamEvent } from '../../../shared/activity';
import { type Commands, commandsInEffect } from '../../../shared/commands';
import { failedWith, KumikiError, messageOf } from '../../../shared/errors';
import type { Delta } from '../../../shared/log';
import { SYSTEM } from '../../../shared/names';
import type { SandboxGrants } from '../../../shared/sandbox';
import type { Settings } from '../../../shared/settings';
import type { Member, TeamConfig } from '../../../shared/team';
import { grantsInEffect } from '../../project/in-effect';
import type { LiveSources } from '../../project/live-sources';
import type { Project, Role } from '../../project/settings';
import type { Credentials } from '../../engines/builtin/types';
import type { Workshop } from '../../exec/workshop';
import type { Identity } from '../../git/commit/commit-all';
import { branchTip } from '../../git/refs';
import type { Repository } from '../../git/repository';
import { encode, type Message } from '../mail/messages';
import type { Home } from '../../store/home';
import type { TeamStore } from '../../store/team-store';
import { Board } from '../tasks/board';
import { copiedInEffect } from '../landing/check/copied';
import { RequestDispatcher } from '../requests/dispatcher';
import type { KeepAwake } from './keep-awake';
import { Blame } from '../landing/check/blame';
import { Check } from '../landing/check/check';
import { LandingQueue } from '../landing/queue';
import { LandedWork } from '../landing/taken-off';
import { LoopGuard } from '../mail/loop-guard';
import type { LiveMember } from '../member/member';
import { Meter } from '../budget/meter';
import { Collisions } from '../worktree/collisions';
import { MemberWorktree } from '../worktree/member-worktree';

/** The process that runs teams. */
export interface Host {
  home: Home;
  claudeHome: string;
  env: NodeJS.ProcessEnv;
  label: string;
  keepAwake?: KeepAwake;
  credentials: (config: TeamConfig) => Promise<Credentials>;
  onDelta: (team: string, member: string, delta: Delta) => void;
}

/** What is read once, when a run starts. */
export interface RunContext {
  host: Host;
  store: TeamStore;
  repo: Repository;
  settings: Settings;
  project: Project;
  /** Those two as they are now, for setup, the check and the sandbox's grants. */
  sources: LiveSources;
  workshop: Workshop;
  identity: Identity;
  roles: Role[];
  startedAt: number;
}

export interface Halt {
  status: 'failed' | 'stopped';
  reason: string;
  error?: unknown;
  /** No outcome is stored, so the team reads as interrupted and the next window resumes it. */
  resumes?: boolean;
}

type Notice = Omit<Extract<TeamEvent, { type: 'notice' }>, 'type' | 'at'>;

/** What the parts of one run share. It exists only while this process holds the team's lease. */
export class Run {
  readonly store: TeamStore;
  readonly board: Board;
  readonly requests: RequestDispatcher;
  readonly meter: Meter;
  readonly check = new Check(this);
  readonly blame = new Blame(this);
  readonly landing = new LandingQueue(this);
  readonly landedWork = new LandedWork(this);
  readonly collisions = new Collisions(this);
  readonly loopGuard = new LoopGuard();
  /** Empty where the lease was taken only to land a task or stop a member. */
  readonly members = new Map<string, LiveMember>();
  readonly worktrees = new Map<string, MemberWorktree>();
  /** Set when the run must end before its work does. */
  halted: Halt | undefined;

  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #closing = new AbortController();
  readonly #chores = new Set<Promise<unknown>>();

  constructor(
    readonly context: RunContext,
    /** Kept current by the store's watch. */
    public config: TeamConfig,
  ) {
    this.store = context.store;
    this.board = new Board(this.store.tasks);
    this.requests = new RequestDispatcher(this);
    this.meter = new Meter(this);
    setMaxListeners(0, this.signal);
  }

  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  /** The setup and the check that count now. */
  get commands(): Commands {
    return commandsInEffect(this.context.sources.current.project, this.config.options);
  }

  get grants(): SandboxGrants {
    return grantsInEffect(this.context.sources.current, this.config.options);
  }

  /** The checkout's ignored files that its worktrees get, beside those of `.worktreeinclude`. */
  get copied(): string[] {
    return copiedInEffect(this.context.sources.current, this.context.repo.root, this.config);
  }

  /** Work is under way that belongs to no member's turn. */
  get busy(): boolean {
    return this.#chores.size > 0;
  }

  member(name: string): Member | undefined {
    return this.config.members.find((member) => member.name === name);
  }

  worktree(name: string): MemberWorktree {
    const worktree = this.worktrees.get(name) ?? new MemberWorktree(this, name);
    this.worktrees.set(name, worktree);
    return worktree;
  }

  async tip(): Promise<string> {
    const tip = await branchTip(this.context.repo, this.config.branch);
    if (tip) return tip;
    throw new KumikiError('git', `${this.config.branch} was deleted: resume to make it again.`);
  }

  /** Has every member look for something to do. */
  poke(): void {
    for (const member of this.members.values()) member.poke();
    this.changed();
  }

  changed(): void {
    this.#changes.emit('change');
  }

  onChange(listener: () => void): void {
    this.#changes.on('change', listener);
  }

  /** Waits, at no cost, for a change that makes `condition` true. */
  async until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    while (!condition()) {
      await once(this.#changes, 'change', { signal }).catch(() => signal.throwIfAborted());
    }
  }

  /** Shows `status` for a member while `wait` lasts. */
  async showing<Result>(
    name: string,
    status: MemberStatus,
    wait: () => Promise<Result>,
  ): Promise<Result> {
    const hide = this.members.get(name)?.status.show(status);
    try {
      return await wait();
    } finally {
      hide?.();
    }
  }

  /** Keeps the run open until `work` ends, and ends the run if it fails, as on a full disk. */
  track(work: Promise<unknown>): void {
    const chore = work
      .catch((error: unknown) => {
        if (!this.signal.aborted) this.halt({ status: 'failed', reason: messageOf(error), error });
      })
      .finally(() => {
        this.#chores.delete(chore);
        this.changed();
      });
    this.#chores.add(chore);
  }

  halt(halt: Halt): void {
    this.halted ??= halt;
    this.changed();
  }

  async abort(reason: unknown): Promise<void> {
    this.#closing.abort(reason);
    await Promise.all([...this.members.values()].map((member) => member.close(reason)));
    await this.drain();
  }

  async drain(): Promise<void> {
    while (this.busy) await Promise.all(this.#chores);
  }

  log(event: TeamEvent): void {
    this.track(this.store.events.append(event));
  }

  /** Shows output on its way in a member's chat log. */
  stream(member: string, delta: Delta): void {
    this.context.host.onDelta(this.config.name, member, delta);
  }

  notice(notice: Notice): void {
    this.log({ type: 'notice', at: Date.now(), ...notice });
  }

  /** Adds a step to a task's history. */
  record(taskId: string, by: string, text: string): void {
    this.log({ type: 'task', at: Date.now(), taskId, by, text });
  }

  /**
   * Sends a structured message, unless its recipient has had the one with this id. False if that
   * inbox is damaged, which must not stop the rest of the team.
   */
  async post(from: string, to: string, id: string, message: Message): Promise<boolean> {
    if (this.members.get(to)?.hasSeen(id)) return true;
    try {
      await this.store.mail.send(to, { id, from, text: encode(from, message) });
      return true;
    } catch (error) {
      if (!failedWith(error, 'damaged')) throw error;
      this.notice({
        level: 'warning',
        member: to,
        text: `${to} missed a message. ${messageOf(error)}`,
      });
      return false;
    }
  }

  tell(
    to: string,
    id: string,
    text: string,
    more: { quiet?: boolean; taskId?: string } = {},
  ): Promise<boolean> {
    return this.post(SYSTEM, to, id, { type: 'notice', text, ...more });
  }
}
