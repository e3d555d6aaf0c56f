import { KumikiError } from '../../../shared/errors';
import { openBlockers } from '../../../shared/graph';
import { markLines } from '../../../shared/marks';
import { taskBranch, USER } from '../../../shared/names';
import {
  isTakenOff,
  failureOf,
  progressOf,
  withProgress,
  type Progress,
  type Task,
} from '../../../shared/task';
import { branchRef, isAncestor, resolveCommit } from '../../git/refs';
import { paragraphs } from '../../lib/text';
import { taskRefs } from '../tasks/board';
import { isUnread, rewordedMeanwhile } from '../tasks/rewording';
import { didNotLand, ignoredIn } from './check/ignored-files';
import type { Run } from '../run/run';
import { requireNothingAside } from '../worktree/set-aside';
import type { MemberWorktree } from '../worktree/member-worktree';
import { changeOf } from './change';
import { checkWork, markTests, ownChange } from './check/check-work';
import { rivalsOf, showConflicts } from './conflict-report';
import { formerTips } from './former-tips';
import { passHooks, passReview, waitForBlockers } from './gates';
import { nestedAdvice, withMeant } from './gates/leftovers';
import { vetProtected } from './gates/protected';
import type { Landing } from './queue';

export interface Completion {
  taskId: string;
  /** The owner, or the user. */
  by: string;
  note?: string;
  /** Leftovers that the owner was asked about, and wants to land. */
  meant?: string[];
  signal: AbortSignal;
  onOutput?: (text: string) => void;
}

/** The task got a blocker, or new words, while it was in the queue. */
class Held extends Error {}

function isNewsTo(run: Run, task: Task, by: string): boolean {
  const member = run.members.get(by);
  return member !== undefined && isUnread(task, (mail) => member.log.hasSeen(mail));
}

/**
 * The one road to `completed`. In order: wait for blockers, commit, hooks, review, then the queue,
 * which merges, checks and moves the team branch. The task is marked last, and the move is recorded
 * before it is made, so that after a crash the branch itself says whether the task landed.
 * What stops a landing is thrown, in words for whoever must fix it.
 */
export async function completeTask(run: Run, completion: Completion): Promise<string> {
  const { taskId, by, note, meant } = completion;
  if (note !== undefined) await run.board.setProgress(taskId, { note });
  if (meant?.length) {
    const { leftovers } = progressOf(await run.store.tasks.get(taskId));
    await run.board.setProgress(taskId, { leftovers: withMeant(leftovers, meant) });
  }
  try {
    for (;;) {
      await run.landedWork.verify();
      const task = await run.store.tasks.get(taskId);
      if (task.status === 'completed') return `Task #${taskId} is completed.`;
      await waitForBlockers(run, task, completion);
      await run.members.get(by)?.assignment.tellOfRewording();
      if (isNewsTo(run, run.board.tasks.get(taskId) ?? task, by)) throw rewordedMeanwhile(taskId);
      const outcome = await tryToLand(run, task, completion).catch((error: unknown) => {
        if (!(error instanceof Held)) throw error;
      });
      if (outcome) return outcome;
    }
  } catch (error) {
    if (error instanceof KumikiError) {
      run.record(taskId, by, `did not land: ${error.message.split('\n')[0] ?? ''}`);
    }
    throw error;
  } finally {
    const task = run.board.tasks.get(taskId);
    if (task && progressOf(task).stage && !(await hasLanded(run, task))) {
      await run.board.setProgress(taskId, {
        stage: undefined,
        waitsFor: undefined,
        landing: undefined,
      });
    }
  }
}

/** True only if marking it failed, as on a full disk. The record then stays, for recovery. */
async function hasLanded(run: Run, task: Task): Promise<boolean> {
  const { landing } = progressOf(task);
  return landing !== undefined && isAncestor(run.context.repo.root, landing.to, await run.tip());
}

/** Undefined if it should be tried again. */
async function tryToLand(
  run: Run,
  task: Task,
  completion: Completion,
): Promise<string | undefined> {
  const { by, signal, onOutput } = completion;
  const holder = [...run.worktrees.values()].find(({ taskId }) => taskId === task.id);
  const worktree = holder ?? run.worktree(by);
  const { note, mergeIn } = progressOf(task);
  const message = paragraphs(task.subject, note);
  const save = async (): Promise<{ commit: string } | undefined> => {
    if (holder) return holder.save(task, message);
    const commit =
      (await resolveCommit(
        run.context.repo.root,
        branchRef(taskBranch(run.config.name, task.id)),
      )) ?? mergeIn;
    return commit ? { commit } : undefined;
  };

  if (!holder) await requireNothingAside(run.context.host.home, run.config, task.id);
  let saved = await save();
  // A hook may format the files, and a reviewer may edit them.
  if (await passHooks(run, task, worktree, completion)) saved = await save();
  if (!saved) return finishUnchanged(run, task, by, holder);
  const { repo, host, project } = run.context;
  const { root } = repo;
  let change = await changeOf(root, await run.tip(), saved);
  let own = await ownChange(root, task, change);
  await markTests(run, task.id, own);
  if (by !== USER) {
    const { claudeHome, env } = host;
    const protection = { root, claudeHome, userHome: env.HOME, rules: project.rules, mergeIn };
    const putBack = holder?.restore.bind(holder);
    const reasons = await vetProtected(change, protection, putBack);
    if (await passReview(run, task, change, { reasons }, completion)) {
      saved = (await save()) ?? saved;
    }
    if (saved.commit !== change.commit) {
      // A background job may have changed a guard while the user looked.
      const since = await changeOf(root, change.commit, saved);
      if ((await vetProtected(since, protection, putBack)).length > 0) return undefined;
      change = await changeOf(root, await run.tip(), saved);
      own = await ownChange(root, task, change);
      await markTests(run, task.id, own);
    }
  }
  const { commit } = change;
  const work = { taskId: task.id, own, isReviewed: by === USER, member: worktree.name, onOutput };
  if (holder) run.collisions.touched(holder.name, commit);
  await run.collisions.settled();

  const landing = await run.showing(
    worktree.name,
    { state: 'waiting', detail: `Landing #${task.id}`, landing: true },
    () =>
      run.landing.land({
        change,
        signal,
        message: paragraphs(`Land #${task.id}: ${task.subject}`, note),
        isMerge: mergeIn !== undefined,
        formerTips: formerTips(run.config.baseCommit, run.board.all, task.id),
        check: (what, cancel) => checkWork(run, { ...work, signal: cancel }, what),
        onStage: (stage, waitsFor) => run.track(run.board.setStage(task.id, stage, waitsFor)),
        beforeMove: async (move) => {
          await run.landedWork.verify();
          await run.store.tasks.update(task.id, (fresh, all) => {
            signal.throwIfAborted();
            if (openBlockers(fresh, all).length > 0 || isNewsTo(run, fresh, by)) throw new Held();
            return withProgress(fresh, {
              stage: 'checking',
              waitsFor: undefined,
              ...move,
            });
          });
        },
      }),
  );

  if (landing.kind === 'unchanged') return finishUnchanged(run, task, by, holder, landing.base);
  if (landing.kind === 'failed' && landing.report.reviewReason) {
    const { reviewReason, result } = landing.report;
    const failure = { command: result.command, output: result.output };
    await passReview(run, task, change, { reasons: [reviewReason], failure }, completion);
    return undefined;
  }
  if (landing.kind !== 'landed') {
    return sendBack(run, task, worktree, { ...landing, work: commit }, completion);
  }
  await markLanded(run, task.id, by, { from: landing.base, to: landing.commit });
  await holder?.advance(landing.commit);
  const landed = run.board.tasks.get(task.id) ?? task;
  const unblocked = landed.blocks;
  const marks = markLines(progressOf(landed).marks);
  return paragraphs(
    `Task #${task.id} is completed, and has landed on ${run.config.branch}.`,
    landing.report
      ? `The check passed on that commit: ${landing.report.result.command}`
      : 'It is unchecked, as the team has no check.',
    marks.length > 0 && `The user and the lead are shown:\n${marks.join('\n')}`,
    unblocked.length > 0 && `Your note goes to the owners of ${taskRefs(unblocked)}.`,
  );
}

async function finishUnchanged(
  run: Run,
  task: Task,
  by: string,
  holder?: MemberWorktree,
  tip?: string,
): Promise<string> {
  await markLanded(run, task.id, by);
  if (tip) await holder?.advance(tip);
  return `Task #${task.id} is completed. It changed no code, so nothing landed.`;
}

/** Leaves the worktree showing what went wrong, and throws the explanation. */
async function sendBack(
  run: Run,
  task: Task,
  worktree: MemberWorktree,
  landing: Exclude<Landing, { kind: 'landed' | 'unchanged' }> & { work: string },
  { by, signal }: Completion,
): Promise<undefined> {
  const refuse = (...parts: (string | false | undefined)[]): never => {
    throw new KumikiError('refused', paragraphs(...parts));
  };
  const holds = worktree.taskId === task.id;
  const merged = holds && `${run.config.branch} has been merged into the worktree.`;
  const again = `Task #${task.id} is not completed: fix this, then complete it again.`;
  if (landing.kind === 'failed') {
    const { report, base } = landing;
    const { result: check, ignored } = report;
    await run.board.setProgress(task.id, { check });
    const failure = { report, base, taskId: task.id, member: worktree.name, signal };
    const blame = by === USER ? 'work' : await run.blame.of(failure);
    if (blame === 'again') return undefined;
    const had = new Set(ignored);
    const lacked = holds && !check.step ? await ignoredIn(worktree.path) : [];
    const unlanded = didNotLand(
      lacked.filter((path) => !had.has(path)),
      check.output,
    );
    if (holds) await worktree.catchUp(base);
    const alone = blame === 'broken' && 'It also failed without your changes, and the user knows.';
    return refuse(failureOf(check), check.output, unlanded, merged, alone, again);
  }
  const { files, work, base } = landing;
  if (landing.kind === 'nested') return refuse(nestedAdvice(files), again);
  if (landing.kind === 'markers') {
    const places = holds && (await showConflicts(worktree.path, files));
    return refuse(`Conflict markers are left in ${files.join(', ')}.`, places, again);
  }
  const open = holds ? await worktree.catchUp(base) : files;
  const rivals = await rivalsOf(run.context.repo.root, run.board.all, { work, tip: base, files });
  return refuse(
    `Merge conflict with work that has landed, in ${(open.length > 0 ? open : files).join(', ')}.`,
    rivals.length > 0 && `The other side is the work of:\n${rivals.join('\n')}`,
    merged && `${merged} Resolve each conflict so that both sides' work still does its job.`,
    holds && (await showConflicts(worktree.path, open)),
    again,
  );
}

export async function markLanded(
  run: Run,
  id: string,
  by = USER,
  landing?: Progress['landing'],
): Promise<void> {
  await run.collisions.forget(id);
  if (!run.board.tasks.has(id)) return;
  await run.store.tasks.update(id, (task, all) => {
    if (!landing && openBlockers(task, all).length > 0) throw new Held();
    const owner = isTakenOff(task) ? progressOf(task).takenOff?.owner : task.owner;
    return withProgress(
      { ...task, status: 'completed', owner: owner ?? by },
      {
        landing,
        stat: landing && progressOf(task).stat,
        completedAt: Date.now(),
        stage: undefined,
        waitsFor: undefined,
        held: undefined,
        collisions: undefined,
        keptIn: undefined,
        takenOff: undefined,
      },
    );
  });
  run.record(id, by, landing ? 'landed it' : 'completed it with no code change');
}
