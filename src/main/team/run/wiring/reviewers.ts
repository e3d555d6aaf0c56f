import { SYSTEM, reviewerName } from '../../../../shared/names';
import type { Letter } from '../../../../shared/messages/letter';
import type { Session } from '../../../engines/engine';
import type { CommandRunner } from '../../../exec/command-runner';
import { MemberLog } from '../../../store/member-log';
import { reviewerOf, scratchAccess } from '../../access';
import { CheckSlots } from '../../landing/check/slots';
import { checkWorktreeAt } from '../../landing/check/worktree';
import type { TeamHooks } from '../../landing/hooks';
import { REMINDER, REVIEWER_INSTRUCTIONS } from '../../landing/reviewer/prompt';
import type { ReviewJob } from '../../landing/reviewer/rounds';
import { openReviewWorktree } from '../../landing/reviewer/worktree';
import { attachmentLetters } from '../../member/context/attachments';
import { mailDelivery } from '../../member/delivery';
import { notesLetter, TEAM_NOTES } from '../../member/context/notes';
import { userAnswers } from '../../requests/user-answers';
import type { AgentWorktree } from '../../worktree/agent-worktree';
import type { BaseParts } from './base-parts';
import { seatOf } from './seat';

/**
 * Runs reviews, as many at once as there are teammates to wait for them. Each place has its own name,
 * worktree and log, and starts every review with an empty context.
 */
export function wireReviewers(
  parts: BaseParts,
  hooks: TeamHooks,
): (job: ReviewJob) => Promise<void> {
  const { config, statuses } = parts;
  const places = new CheckSlots(() => config.current.options.teammates);
  return (job) =>
    places.take({ alone: false, signal: job.signal }, async ({ place }) => {
      const name = reviewerName(place);
      const waiting = {
        state: 'waiting',
        detail: `${name} reviews #${job.taskId}`,
        landing: true,
      } as const;
      let taskId: string | undefined = job.taskId;
      const status = statuses.add(name, () => taskId);
      status.set({ state: 'working', detail: `Reviewing #${job.taskId}` });
      try {
        await statuses.showing(job.owner, waiting, () => review(parts, hooks, place, job));
      } finally {
        taskId = undefined;
        status.set({ state: 'idle' });
      }
    });
}

async function review(
  parts: BaseParts,
  hooks: TeamHooks,
  place: number,
  job: ReviewJob,
): Promise<void> {
  const { store, config, engines, requests } = parts;
  const name = reviewerName(place);
  const reviewer = { name, ...reviewerOf(config.current.options) };
  const engine = await engines.get(reviewer.engine);
  await engine.requireReady();
  const log = await MemberLog.open(store.transcriptPath(name));
  const last = log.lastLetter('review');
  // Only the review that a crash or a stop cut off goes on in its own context.
  if (last?.id !== job.id && (log.turnId || log.owesReply)) {
    await log.compact([], { isFresh: true });
  }

  const { id, taskId, prompt } = job;
  const letters: Letter[] = [{ id, from: SYSTEM, type: 'review', taskId, text: prompt }];
  // Without these it would find fault with what the user or the team has decided.
  const answers = userAnswers((await requests.list()).filter((one) => one.taskId === taskId));
  if (answers) letters.push({ id: `${id}:answers`, from: SYSTEM, text: answers });
  const page = await store.notes.read().catch(() => '');
  const noted = notesLetter(page, log.lastLetter(TEAM_NOTES));
  if (noted) letters.push(noted);
  const texts = [prompt, answers, config.current.goal ?? ''];
  letters.push(...(await attachmentLetters(store.attachments, texts, (one) => log.hasSeen(one))));
  const tell = (text: string): void =>
    void letters.push({ id: `${id}:${letters.length}:${Date.now()}`, from: SYSTEM, text });

  const worktree = await worktreeFor(parts, place, job.commit, tell);
  const stop = new AbortController();
  const signal = AbortSignal.any([job.signal, stop.signal]);
  let session: Session | undefined;
  try {
    session = await engine.open({
      ...seatOf(parts, hooks, {
        runsOn: () => reviewer,
        worktree,
        role: {},
        tools: [job.tool],
        readable: engine.readable,
        stop: (reason) => stop.abort(new Error(reason)),
      }),
      tools: [job.tool],
      instructions: [
        REVIEWER_INSTRUCTIONS,
        `You are ${name}, a reviewer in team ${config.current.name}. Your worktree is ${worktree.path}.`,
      ],
      briefing: () => `You are reviewing task #${taskId}, and end with SubmitReview.`,
      log,
      mail: mailDelivery(log, {
        take: () => Promise.resolve(letters.filter((letter) => !log.hasSeen(letter.id))),
        acknowledge: () => Promise.resolve(),
      }),
    });
    for (const reminder of [undefined, REMINDER]) {
      if (reminder) tell(reminder);
      const end = await session.runTurn(signal);
      signal.throwIfAborted();
      if (job.isDone()) return;
      if (end.kind === 'failed') throw new Error(end.reason);
    }
  } finally {
    await Promise.allSettled([session?.close(), worktree.runner.close(), log.flush()]);
  }
}

function worktreeFor(
  { host, config, branch, sandbox, inEffect }: BaseParts,
  place: number,
  commit: string,
  tell: (text: string) => void,
): Promise<AgentWorktree> {
  const name = reviewerName(place);
  const teamFolder = host.home.worktreesDir(config.current.name);
  const worktree = checkWorktreeAt(branch.repo, teamFolder, `review-${place}`);
  const runnerAt = (port: number): CommandRunner =>
    sandbox.runner({
      name,
      cwd: worktree.path,
      port,
      readOnly: true,
      env: branch.identity,
      access: () => scratchAccess(config.current.options.mode, config.current.allow),
    });
  const contents = { commit, setup: inEffect.commands.setup, copied: inEffect.copied };
  return openReviewWorktree(worktree, contents, { name, runnerAt, tell });
}
