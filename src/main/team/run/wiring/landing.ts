import { randomUUID } from 'node:crypto';
import { taskBranch } from '../../../../shared/names';
import { CheckoutHooks } from '../../../git/read/hooks';
import { accessOf, engineOf, modelOf } from '../../access';
import { Blame } from '../../landing/check/blame';
import { Check } from '../../landing/check/check';
import { WorkCheck } from '../../landing/check/check-work';
import type { SetupTemplate } from '../../landing/check/setup-template';
import { Collisions } from '../../landing/collisions';
import { describeLogStyle } from '../../landing/commit-message';
import { Gates } from '../../landing/gates/gates';
import { Reviews } from '../../landing/gates/reviews';
import { TeamHooks } from '../../landing/hooks';
import { Landings } from '../../landing/land';
import { LandedWork } from '../../landing/landed-work';
import { LandingQueue } from '../../landing/queue';
import { LandingRecords } from '../../landing/records';
import { ReviewRounds } from '../../landing/reviewer/rounds';
import { SendBack } from '../../landing/send-back';
import { TakeBackNews } from '../../landing/take-back/news';
import { TakeBacks } from '../../landing/take-back/take-backs';
import { TaskWork } from '../../landing/task-work';
import { worktreeOf } from '../../roster';
import { WorktreeFiles } from '../../worktree/files';
import { formerTips } from '../../worktree/former-tips';
import { MemberWorktree } from '../../worktree/member-worktree';
import { setAsideFolder } from '../../worktree/set-aside';
import { WorktreeSetup } from '../../worktree/setup';
import { Worktrees } from '../../worktree/worktrees';
import type { BaseParts } from './base-parts';
import { wireReviewers } from './reviewers';

export function wireCheck(parts: BaseParts): Check {
  const { inEffect, config, branch, sandbox, statuses, activity } = parts;
  return new Check(inEffect, config, {
    branch,
    sandbox,
    teamFolder: parts.host.home.worktreesDir(config.current.name),
    showing: (member, detail, step) =>
      statuses.showing(member, { state: 'working', detail, landing: true }, step),
    warn: (text) => activity.notice({ level: 'warning', text }),
    signal: parts.background.signal,
  });
}

export function wireWorktrees(parts: BaseParts, template: SetupTemplate): Worktrees {
  const { config, branch, board, inEffect, activity, grantOffers } = parts;
  const { host, sandbox } = parts;
  const { name: team } = config.current;
  const asideFolder = setAsideFolder(host.home, config.current);
  const setup = new WorktreeSetup(
    inEffect,
    parts.statuses,
    activity,
    grantOffers,
    (target) => template.copyTo(target),
    async (name, text) => {
      if (config.member(name)) await parts.mailer.tell(name, randomUUID(), text, { quiet: true });
    },
  );
  return new Worktrees((name) => {
    const { cwd, port, readOnly = false } = config.member(name) ?? {};
    const path = cwd ?? worktreeOf(host.home, team, name);
    const toldId = (): string | undefined => parts.statuses.of(name)?.taskId;
    const files = new WorktreeFiles(
      { team, member: name, path, readOnly, asideFolder },
      branch,
      () => inEffect.copied,
      (text) => activity.notice({ level: 'warning', member: name, text }),
    );
    const runner = sandbox.runner({
      name,
      cwd: path,
      readOnly,
      port,
      env: branch.identity,
      onBlocked: (command, blocked) =>
        parts.background.track(grantOffers.report({ member: name, command }, blocked)),
      access: () => ({
        ...accessOf(config.current, name, toldId()),
        branch: worktree.checkedOutTaskId && taskBranch(team, worktree.checkedOutTaskId),
      }),
    });
    const worktree: MemberWorktree = new MemberWorktree(files, runner, branch, setup, {
      toldId: () => (readOnly ? undefined : board.tasks.get(toldId() ?? '')?.id),
      get: (id) => board.tasks.get(id),
      formerTips: (ownId) => formerTips(config.current, board.all, ownId),
      setLost: (id, isLost) => board.setProgress(id, { worktreeLost: isLost || undefined }),
    });
    return worktree;
  });
}

/** What the rest of a run calls. */
export interface LandingParts {
  landings: Landings;
  queue: LandingQueue;
  records: LandingRecords;
  landedWork: LandedWork;
  collisions: Collisions;
  hooks: TeamHooks;
  takeBacks: TakeBacks;
  /** Read once a run. */
  logStyle: () => Promise<string>;
}

export function wireLanding(parts: BaseParts, worktrees: Worktrees, check: Check): LandingParts {
  const { store, config, branch, board, inEffect, requests } = parts;
  const { activity, background, statuses, mailer } = parts;
  const { host, engines } = parts;
  const team = config.current;
  const { rules } = inEffect.project;
  const { root } = branch.repo;

  const hooks = new TeamHooks(inEffect.project, config, statuses, activity, ({ name, runner }) => ({
    transcript: store.transcriptPath(name),
    askModel: engines.hookModel(engineOf(config.member(name)), (engine) => {
      const member = config.member(name);
      const model = engine === engineOf(member) ? member?.model : undefined;
      return {
        runner,
        model: modelOf(config.current, inEffect.settings, { name, engine, model }),
        spender: parts.meter.spenderFor(name, engine),
      };
    }),
  }));
  const reviews = new Reviews(requests, board, config);
  const steps = {
    landedWork: new LandedWork(store, branch.repo, team),
    work: new TaskWork(
      board,
      branch,
      config,
      setAsideFolder(host.home, team),
      (member, id, text) => {
        activity.notice({ level: 'warning', member, text });
        return mailer.tell(member, id, text, { quiet: true });
      },
    ),
    gates: new Gates(board, statuses, hooks, {
      root,
      rules,
      gitHooks: new CheckoutHooks(branch.repo),
      claudeHome: host.claudeHome,
      userHome: host.env.HOME,
    }),
    reviewer: new ReviewRounds(board, config, activity, check, wireReviewers(parts, hooks)),
    reviews,
    collisions: new Collisions(branch, board, config, mailer, activity, background),
    queue: new LandingQueue(branch, check, background),
    check: new WorkCheck(check, branch, board, reviews, team.folder),
    sendBack: new SendBack(
      board,
      branch,
      new Blame(check, requests, parts.changes, statuses, { root, rules }),
    ),
    records: new LandingRecords(store.tasks, board, branch, activity, background),
  };
  let style: Promise<string> | undefined;
  return {
    ...steps,
    hooks,
    landings: new Landings(steps, worktrees, statuses, branch.name),
    takeBacks: new TakeBacks({
      store,
      config,
      branch,
      check,
      queue: steps.queue,
      landedWork: steps.landedWork,
      news: new TakeBackNews(store, mailer),
      signal: background.signal,
    }),
    logStyle: () => (style ??= describeLogStyle(root, team.baseCommit)),
  };
}
