import type { MemberStatus, TeamEvent } from '../../../shared/activity';
import type { Commands } from '../../../shared/commands';
import type { Delta } from '../../../shared/log';
import type { SandboxGrants } from '../../../shared/sandbox';
import type { Settings } from '../../../shared/settings';
import type { Member, TeamConfig } from '../../../shared/team';
import type { LiveSources } from '../../project/live-sources';
import type { Project, Role } from '../../project/settings';
import type { Engine, EngineTeam } from '../../engines/engine';
import type { TeamSandbox } from '../../exec/team-sandbox';
import type { Identity } from '../../git/commit/commit-all';
import type { Repository } from '../../git/repository';
import type { StructuredMessage } from '../../../shared/structured-message';
import type { Home } from '../../store/home';
import type { TeamStore } from '../../store/team-store';
import { Board } from '../tasks/board';
import { ActivityLog } from '../activity-log';
import { Background, type Halt } from '../background';
import { Changes } from '../changes';
import { LiveConfig } from '../live-config';
import { Mailer } from '../mail/mailer';
import { SettingsInEffect } from '../settings-in-effect';
import { Statuses } from '../statuses';
import { TeamBranch } from '../team-branch';
import { GrantOffers } from '../requests/grant-offers';
import { Requests } from '../requests/requests';
import { RequestDispatcher } from '../requests/dispatcher';
import type { KeepAwake } from './keep-awake';
import { LoopGuard } from '../mail/loop-guard';
import type { LiveMember } from '../member/member';
import { AccountStatus } from '../budget/account-status';
import { BudgetGuard } from '../budget/budget-guard';
import { Meter } from '../budget/meter';
import { SpendingQuestions } from '../budget/questions';
import { Spending } from '../budget/spending';
import type { Worktrees } from '../worktree/worktrees';
import { wireLanding, wireWorktrees, type LandingParts } from './open-landing';
import { Scheduler } from '../tasks/scheduler';
import { LEAD } from '../../../shared/names';

/** The process that runs teams. */
export interface Host {
  home: Home;
  claudeHome: string;
  env: NodeJS.ProcessEnv;
  label: string;
  keepAwake?: KeepAwake;
  startEngine: (team: EngineTeam, config: TeamConfig) => Promise<Engine>;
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
  sandbox: TeamSandbox;
  engine: Engine;
  identity: Identity;
  roles: Role[];
  startedAt: number;
}

type Notice = Omit<Extract<TeamEvent, { type: 'notice' }>, 'type' | 'at'>;

/** What the parts of one run share. It exists only while this process holds the team's lease. */
export class Run {
  readonly store: TeamStore;
  readonly changes = new Changes();
  readonly background = new Background(this.changes);
  readonly activity: ActivityLog;
  readonly statuses: Statuses;
  readonly mailer: Mailer;
  readonly liveConfig: LiveConfig;
  readonly branch: TeamBranch;
  readonly inEffect: SettingsInEffect;
  readonly board: Board;
  readonly scheduler: Scheduler;
  readonly loopGuard = new LoopGuard();
  readonly requests: Requests;
  readonly dispatcher: RequestDispatcher;
  readonly grantOffers: GrantOffers;
  readonly spending: Spending;
  readonly budget: BudgetGuard;
  readonly account: AccountStatus;
  readonly meter: Meter;
  readonly landing: LandingParts;
  /** Empty where the lease was taken only to land a task or stop a member. */
  readonly members = new Map<string, LiveMember>();
  readonly worktrees: Worktrees;

  constructor(
    readonly context: RunContext,
    config: TeamConfig,
  ) {
    const { host, store, repo } = context;
    this.store = store;
    this.activity = new ActivityLog(store.events, this.background, (member, delta) =>
      host.onDelta(store.name, member, delta),
    );
    this.statuses = new Statuses(this.activity, this.background.signal);
    this.mailer = new Mailer(
      store.mail,
      this.activity,
      (name, id) => this.members.get(name)?.log.hasSeen(id) ?? false,
    );
    this.liveConfig = new LiveConfig(store.config, config);
    this.branch = new TeamBranch(repo, config.branch, context.identity);
    this.inEffect = new SettingsInEffect(context.sources, this.liveConfig, repo.root);
    this.board = new Board(store.tasks, this.activity);
    this.scheduler = new Scheduler(store.tasks, this.board, this.liveConfig, this.changes, {
      holderOf: (id) => this.worktrees.holderOf(id)?.name,
      isLeadInTurn: () => this.members.get(LEAD)?.inTurn ?? false,
      verifyLanded: () => this.landing.landedWork.verify(),
    });
    this.requests = new Requests(store.requests, this.changes, this.statuses);
    this.dispatcher = new RequestDispatcher(
      this.requests,
      this.liveConfig,
      this.mailer,
      this.background,
      context.settings.shutdownDeadlineSeconds,
    );
    this.grantOffers = new GrantOffers(
      this.requests,
      this.activity,
      this.background,
      `${config.name} ${context.startedAt}`,
    );
    const { liveConfig, statuses, background, changes } = this;
    const questions = new SpendingQuestions(this.requests, background);
    this.spending = new Spending(store.usage, context.engine.costOf, () =>
      host.home.readSettings(),
    );
    this.budget = new BudgetGuard(this.spending, questions, liveConfig, context.settings, changes);
    this.account = new AccountStatus(questions, background, changes);
    const { spending, budget, account } = this;
    this.meter = new Meter({
      spending,
      budget,
      account,
      config: liveConfig,
      statuses,
      background,
      changes,
    });
    this.worktrees = wireWorktrees(this);
    this.landing = wireLanding(this);
    this.changes.onPoke(() => {
      for (const member of this.members.values()) member.poke();
    });
  }

  async abort(reason: unknown): Promise<void> {
    this.background.abort(reason);
    await Promise.all([...this.members.values()].map((member) => member.close(reason)));
    await this.drain();
  }

  // What follows only forwards, for the parts that still take a Run.

  get config(): TeamConfig {
    return this.liveConfig.current;
  }
  set config(config: TeamConfig) {
    this.liveConfig.current = config;
  }
  get halted(): Halt | undefined {
    return this.background.halted;
  }
  get signal(): AbortSignal {
    return this.background.signal;
  }
  get commands(): Commands {
    return this.inEffect.commands;
  }
  get grants(): SandboxGrants {
    return this.inEffect.grants;
  }
  get copied(): string[] {
    return this.inEffect.copied;
  }
  get busy(): boolean {
    return this.background.busy;
  }
  member(name: string): Member | undefined {
    return this.liveConfig.member(name);
  }
  tip(): Promise<string> {
    return this.branch.tip();
  }
  poke(): void {
    this.changes.poke();
  }
  changed(): void {
    this.changes.changed();
  }
  onChange(listener: () => void): void {
    this.changes.onChange(listener);
  }
  until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    return this.changes.until(condition, signal);
  }
  showing<Result>(
    name: string,
    status: MemberStatus,
    wait: () => Promise<Result>,
  ): Promise<Result> {
    return this.statuses.showing(name, status, wait);
  }
  track(work: Promise<unknown>): void {
    this.background.track(work);
  }
  halt(halt: Halt): void {
    this.background.halt(halt);
  }
  drain(): Promise<void> {
    return this.background.drain();
  }
  log(event: TeamEvent): void {
    this.activity.log(event);
  }
  stream(member: string, delta: Delta): void {
    this.activity.stream(member, delta);
  }
  notice(notice: Notice): void {
    this.activity.notice(notice);
  }
  record(taskId: string, by: string, text: string): void {
    this.activity.record(taskId, by, text);
  }
  post(from: string, to: string, id: string, message: StructuredMessage): Promise<boolean> {
    return this.mailer.post(from, to, id, message);
  }
  tell(
    to: string,
    id: string,
    text: string,
    more: { quiet?: boolean; taskId?: string } = {},
  ): Promise<boolean> {
    return this.mailer.tell(to, id, text, more);
  }
}
