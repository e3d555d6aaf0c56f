/**
 * Takes a landed task back, and undoes that. In order: hold the landing queue, build the new commits,
 * check them, note the old ones as former tips, move the team branch, then edit the tasks. Until the
 * branch moves, nothing has changed.
 */
import { KumikiError } from '../../../../shared/errors';
import { graphOf } from '../../../../shared/graph';
import { branchPrefix } from '../../../../shared/names';
import { failureOf, type CheckResult, type Task } from '../../../../shared/task';
import { branchRef, listBranches, moveRef } from '../../../git/refs';
import { committerNow } from '../../../git/rewrite/write-commits';
import { buildPinned, pinAll, takenBackPins, unpinAll } from '../../../git/safety/pin';
import { checkoutsOf } from '../../../git/worktree/admin';
import { paragraphs } from '../../../lib/text';
import { warn } from '../../../store/errors';
import type { TeamStore } from '../../../store/team-store';
import type { LiveConfig } from '../../live-config';
import type { TeamBranch } from '../../team-branch';
import { withFormerTips } from '../../worktree/former-tips';
import type { Check } from '../check/check';
import type { LandedWork } from '../landed-work';
import type { LandingQueue } from '../queue';
import { ReplayChecks } from './checks';
import { TakeBackJournal, type Rewrite, type TakeBack } from './journal';
import { readLine, type Line, type Step } from './line';
import type { TakeBackNews } from './news';
import { planTakeBack, type Choice, type Rebuilt } from './plan';
import { movesOf, takeBackOf } from './rewrite';
import { inTheWay, planUndo } from './undo';

interface Needs {
  store: TeamStore;
  config: LiveConfig;
  branch: TeamBranch;
  queue: LandingQueue;
  landedWork: LandedWork;
  check: Check;
  news: TakeBackNews;
  signal: AbortSignal;
}

interface Rebuild<Built extends Rebuilt> {
  /** For the landings that wait meanwhile. */
  waitsFor: string;
  build: (now: { cwd: string; line: Line; tasks: Task[]; committer: string }) => Promise<Built>;
  /** It throws, or has the next build leave that step out. */
  onFailure: (
    failure: { step: Step; result: CheckResult },
    built: Built,
    checks: ReplayChecks,
  ) => Promise<void>;
  /** Adds what happens to the other tasks to `moves`, and says what can be undone afterwards. */
  complete: (
    built: Built,
    moves: Rewrite,
  ) => Promise<{ rewrite: Rewrite; next: (past: TakeBack[]) => TakeBack[] }>;
}

export class TakeBacks {
  readonly #journal: TakeBackJournal;

  constructor(private readonly needs: Needs) {
    this.#journal = new TakeBackJournal(needs.store);
  }

  async takeBack(order: Choice & { key: string; reason?: string }): Promise<void> {
    const { store, config, branch, news } = this.needs;
    const { key, taskId, reason } = order;
    if ((await this.#journal.past()).some((one) => one.key === key)) return;
    const failures = new Map<string, CheckResult>();
    let tasks = store.tasks.current;
    const plan = await this.#rebuild({
      waitsFor: `#${taskId} is being taken back`,
      build: (now) => {
        tasks = graphOf(now.tasks);
        return planTakeBack(order, { ...now, failures });
      },
      async onFailure(failure, built, checks) {
        const { step, result } =
          (failure.step.isRevert &&
            (await checks.run({ ...built, places: await built.suspects() }))) ||
          failure;
        if (step.task && !step.isRevert) return void failures.set(step.task.id, result);
        const problem = `Merged or pushed work needs #${taskId}, and no checked task is the cause, so nothing was changed: add a task that removes its work instead.`;
        throw new KumikiError('refused', paragraphs(problem, failureOf(result), result.output));
      },
      async complete(built, moves) {
        const team = config.current;
        const listed = await listBranches(branch.repo.root, branchPrefix(team.name));
        const branches = new Map(listed.map(({ name, commit }) => [name, commit]));
        const circumstances = { team, tasks, branches, failures, reason };
        const { rewrite, undo } = takeBackOf(built, moves, circumstances);
        const made = [...built.places.values()].map(({ to }) => to);
        const done = { key, taskId, reach: built.reach, made, undo };
        return { rewrite, next: (past) => [...past, done] };
      },
    });
    await news.takenBack(key, plan.reach, tasks, reason).catch(warn);
  }

  /** Does nothing if it has been undone. */
  async undo({ key }: { key: string }): Promise<void> {
    const takeBack = (await this.#journal.past()).find((one) => one.key === key);
    if (!takeBack) return;
    const { undo, taskId } = takeBack;
    await this.#rebuild({
      waitsFor: `#${taskId} is being brought back`,
      build: (now) => planUndo(takeBack, now),
      onFailure: ({ step, result }) =>
        Promise.reject(inTheWay(takeBack, step, `the check fails (${result.command})`)),
      complete: (_built, moves) =>
        Promise.resolve({
          rewrite: {
            ...moves,
            moved: [...undo.moved, ...moves.moved],
            branches: [...undo.branches, ...moves.branches],
            restored: undo.restored,
          },
          next: (past) => past.filter((one) => one.key !== key),
        }),
    });
    await this.needs.news.undone(takeBack).catch(warn);
  }

  #rebuild<Built extends Rebuilt>(job: Rebuild<Built>): Promise<Built> {
    const { store, config, branch, queue, landedWork, check, signal } = this.needs;
    const { repo } = branch;
    const holder = `rebuilding/${branch.name}`;
    const checks = new ReplayChecks(check, signal);
    return queue.hold(job.waitsFor, async () => {
      const committer = await committerNow(repo.root, branch.identity);
      try {
        // Built again after the checks, as the user may have pushed or edited the graph meanwhile.
        for (;;) {
          signal.throwIfAborted();
          await this.#requireNotCheckedOut();
          await landedWork.verify();
          const [tasks, team] = await Promise.all([store.tasks.list(), store.config.read()]);
          const line = await readLine(repo, team, tasks, await branch.tip());
          const built = await buildPinned(
            repo,
            { holder, base: line.tip },
            () => job.build({ cwd: repo.root, line, tasks, committer }),
            ({ tip }) => tip,
          );
          if (checks.due(built).length > 0) {
            const failure = await checks.run(built);
            if (failure) await job.onFailure(failure, built, checks);
            continue;
          }
          const moves = movesOf(config.current.name, built, (commit) => checks.resultFor(commit));
          const { rewrite, next } = await job.complete(built, moves);
          await this.#keepOld(line, rewrite);
          const { before, after } = rewrite;
          const move = (): Promise<boolean> =>
            moveRef(repo.root, branchRef(branch.name), after, before, 'kumiki: rebuild');
          if (await landedWork.still(() => this.#journal.commit(repo, rewrite, next, move))) {
            return built;
          }
        }
      } finally {
        await unpinAll(repo, holder).catch(warn);
      }
    });
  }

  /** Work that began on an old commit must land without it, and `git gc` must leave them all. */
  async #keepOld({ steps }: Line, { before, branches }: Rewrite): Promise<void> {
    const { config, branch } = this.needs;
    const dropped = branches.flatMap(({ from, to }) => (from && !to ? from : []));
    await pinAll(branch.repo, takenBackPins(branch.name), [before, ...dropped]);
    await config.update((team) => withFormerTips(team, steps.map(({ to }) => to).reverse()));
  }

  async #requireNotCheckedOut(): Promise<void> {
    const { repo, name } = this.needs.branch;
    const [checkout] = await checkoutsOf(repo, name);
    if (!checkout) return;
    throw new KumikiError(
      'refused',
      `${name} is checked out in ${checkout.path}, so nothing was changed: switch away from it there.`,
    );
  }
}
