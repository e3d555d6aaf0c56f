import type { SandboxGrants } from '../../../../shared/project/sandbox';
import type { TeamConfig } from '../../../../shared/team';
import { openTeamSandbox, type TeamSandbox } from '../../../exec/team-sandbox';
import { identityFor } from '../../../git/commit/commit-all';
import { readSources } from '../../../project/live-sources';
import { readRoles, type Role } from '../../../project/context/roles';
import type { TeamStore } from '../../../store/team-store';
import type { Stop } from '../../../store/watch';
import { ActivityLog } from '../../activity-log';
import { Background } from '../../background';
import { AccountStatus } from '../../budget/account-status';
import { BudgetGuard } from '../../budget/budget-guard';
import { Meter } from '../../budget/meter';
import { Outages } from '../../budget/outages';
import { SpendingQuestions } from '../../budget/questions';
import { Spending } from '../../budget/spending';
import { Changes } from '../../changes';
import { Engines } from '../../engines';
import { LiveConfig } from '../../live-config';
import { LoopGuard } from '../../mail/loop-guard';
import { Mailer } from '../../mail/mailer';
import { enginesOf, judgeEngines } from '../../member/engine-choice';
import { askForDomain } from '../../member/gate';
import { RequestDispatcher } from '../../requests/dispatcher';
import { GrantOffers } from '../../requests/grant-offers';
import { Requests } from '../../requests/requests';
import { SettingsInEffect } from '../../settings-in-effect';
import { Statuses } from '../../statuses';
import { Board } from '../../tasks/board';
import { Streams } from '../../streams';
import { TeamBranch } from '../../team-branch';
import type { Host } from '../host';
import { judgeSettings, openRepositoryOf } from '../preflight';

/** What worktrees, landings and members are built from. Only the wiring holds them all. */
export interface BaseParts {
  host: Host;
  store: TeamStore;
  /** Of the settings, and of opening the sandbox and the engines. */
  warnings: string[];
  roles: Role[];
  config: LiveConfig;
  inEffect: SettingsInEffect;
  branch: TeamBranch;
  changes: Changes;
  background: Background;
  activity: ActivityLog;
  streams: Streams;
  statuses: Statuses;
  mailer: Mailer;
  loopGuard: LoopGuard;
  requests: Requests;
  dispatcher: RequestDispatcher;
  grantOffers: GrantOffers;
  board: Board;
  sandbox: TeamSandbox;
  engines: Engines;
  /** Starts all that the team may need, and throws if one could not run a member. */
  readyEngines: () => Promise<void>;
  budget: BudgetGuard;
  account: AccountStatus;
  outages: Outages;
  meter: Meter;
}

/** `onClose` gets the end of each thing as soon as it has started, since a later step may throw. */
export async function openBaseParts(
  host: Host,
  store: TeamStore,
  team: TeamConfig,
  onClose: (stop: Stop) => void,
): Promise<BaseParts> {
  const { home, claudeHome, env } = host;
  const repo = await openRepositoryOf(team);
  const where = { home, claudeHome, repo: repo.root, folder: team.folder };
  const [sources, identity, found] = await Promise.all([
    readSources(where),
    identityFor(repo.root),
    readRoles(where),
  ]);
  const warnings = judgeSettings(team, sources, found);
  const { settings, project } = sources;

  const config = new LiveConfig(store.config, team);
  const inEffect = new SettingsInEffect(where, sources, config);
  const changes = new Changes();
  const background = new Background(changes);
  const streams = new Streams();
  const activity = new ActivityLog(store.events, background, streams.publish);
  const statuses = new Statuses(activity, background.signal);
  const mailer = new Mailer(store.mail, activity);
  const requests = new Requests(store.requests, changes, statuses);

  let onProblem = (text: string): void => void warnings.push(text);
  const common = {
    ...where,
    env,
    project,
    team: team.name,
    grants: (): SandboxGrants => inEffect.grants,
    onProblem: (text: string) => onProblem(text),
  };
  const sandbox = await openTeamSandbox({
    ...common,
    settings,
    stateDir: store.dir,
    mode: () => config.current.options.mode,
    askDomain: (domain, question) => askForDomain(requests, domain, question, background.signal),
  });
  onClose(() => sandbox.close());
  const { baseCommit: commit, options } = team;
  const engineTeam = {
    ...common,
    sandbox,
    hasReplied: (): boolean => account.answered || spending.hasCalls,
    trial: {
      commit,
      mode: options.mode,
      setup: inEffect.commands.setup,
      teardown: project.teardown,
    },
  };
  const engines = new Engines(host.enginesFor(engineTeam, team), project.hooks);
  onClose(() => engines.close());
  const notify = (text: string): void => activity.notice({ level: 'warning', text });
  onProblem = notify;
  async function readyEngines(): Promise<void> {
    onProblem = (text) => void warnings.push(text);
    judgeEngines(config.current, settings);
    for (const name of enginesOf(config.current)) await engines.requireReady(name);
    onProblem = notify;
  }

  const questions = new SpendingQuestions(requests, background);
  const spending = new Spending(store.usage, host.costOf, () => home.readSettings());
  const budget = new BudgetGuard(spending, questions, config, settings, changes);
  const account = new AccountStatus(questions, background, changes);
  const outages = new Outages(activity, changes, background.signal);
  const deadline = settings.shutdownDeadlineSeconds;
  return {
    host,
    store,
    warnings,
    roles: found.roles,
    config,
    inEffect,
    branch: new TeamBranch(repo, team.branch, identity),
    changes,
    background,
    activity,
    streams,
    statuses,
    mailer,
    loopGuard: new LoopGuard(),
    requests,
    dispatcher: new RequestDispatcher(requests, config, mailer, background, deadline),
    grantOffers: new GrantOffers(requests, activity, background),
    board: new Board(store.tasks, activity),
    sandbox,
    engines,
    readyEngines,
    budget,
    account,
    outages,
    meter: new Meter({ spending, budget, account, outages, config, statuses, background, changes }),
  };
}
