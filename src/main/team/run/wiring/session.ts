import type { Letter } from '../../../../shared/messages/letter';
import { LEAD, USER } from '../../../../shared/names';
import type { Member } from '../../../../shared/team';
import { QUIT, type Session, type TeamTool } from '../../../engines/engine';
import { engineOf, roleOf } from '../../access';
import { mailDelivery } from '../../member/delivery';
import { briefingFor, systemFor, promptOf } from '../../member/context/prompts';
import {
  SETTINGS_CHANGED,
  settingsLetter,
  describeSettings,
} from '../../member/context/settings-letter';
import { carriedLetters, isDueFreshContext } from '../../member/context/fresh-context';
import { notesLetter, TEAM_NOTES } from '../../member/context/notes';
import { seatOf } from './seat';
import type { LeasedTeam } from './leased-team';
import type { LiveMember } from '../../member/member';
import { paragraphs } from '../../../lib/text';
import { attachmentLetters } from '../../member/context/attachments';
import { webFetch } from '../../member/tools/web-fetch';

/** Gives a member its seat in the engine: instructions, tools, gate and mail. */
export async function openSession(
  team: LeasedTeam,
  stored: Member,
  member: LiveMember,
  tools: TeamTool[],
): Promise<Session> {
  const { name, log, inbox } = member;
  const { config, requests, loopGuard } = team;
  const { attachments, notes } = team.store;
  const engine = await team.engines.get(engineOf(stored));
  const worktree = team.worktrees.of(name);
  const now = (): Member => config.member(name) ?? stored;
  const seat = seatOf(team, team.landing.hooks, {
    runsOn: now,
    worktree,
    tools,
    role: { ...roleOf(team.roles, stored), keepsMcpTools: stored.definition?.keepsMcpTools },
    readable: engine.readable,
    stop: (reason) => member.stopAsFailed(reason),
  });

  async function startAfresh(): Promise<Letter[]> {
    // It will not know where it left its shell, or what runs there.
    const [all] = await Promise.all([requests.list(), worktree.runner.restartShell()]);
    const own = all.filter((one) => one.sender === name && one.createdAt >= stored.joinedAt);
    const carried = carriedLetters(log, own);
    await log.compact(carried, { isFresh: true });
    return carried;
  }

  async function take(): Promise<Letter[]> {
    if (requests.isLeaving(name)) return [];
    const letters = [...(await inbox.read())];
    if (letters.some(({ from }) => from === USER)) loopGuard.reset(name);
    const prompt = promptOf(config.current, now(), team.board.tasks.size > 0);
    if (prompt && !log.hasSeen(prompt.id)) letters.unshift(prompt);
    // A change is no reason for a request, so it waits for the next.
    if (!log.owesReply && letters.every(({ id }) => log.hasSeen(id))) return letters;
    const fresh = letters.filter(({ id }) => !log.hasSeen(id));
    const next = fresh.find(({ type }) => type === 'task_assignment')?.taskId;
    const isOwed = requests.pending.some(({ target }) => target === name);
    const isDue = next !== undefined && !isOwed && isDueFreshContext(log, team.board.tasks, next);
    const carried = isDue ? await startAfresh() : [];
    const page = fresh.length > 0 ? await notes.read().catch(() => undefined) : undefined;
    const noted = page === undefined ? undefined : notesLetter(page, log.lastLetter(TEAM_NOTES));
    const described = describeSettings(team.inEffect, team.sandbox.coversProjectCommands());
    const first = config.current.firstTerms ?? described;
    const news = settingsLetter(described, first, log.lastLetter(SETTINGS_CHANGED));
    // Whoever gets a task gets what came with the goal too.
    const goal = letters.some(({ type }) => type === 'task_assignment') && config.current.goal;
    const texts = [...[...carried, ...letters].map(({ text }) => text), goal || ''];
    const attached = await attachmentLetters(attachments, texts, (id) => log.hasSeen(id));
    return [...letters, ...attached, noted, news].filter((letter) => letter !== undefined);
  }

  return engine.open({
    ...seat,
    log,
    tools: [...tools, webFetch(team.sandbox.fetchAccess(name, worktree.runner))],
    instructions: systemFor(config.current, stored, team.roles),
    briefing: () =>
      paragraphs(
        briefingFor(name, config.current, team.board, team.statuses, requests.pending),
        `The file of any link to attachment:ID is in ${attachments.dir}/ID.`,
      ),
    compactAt: team.inEffect.settings.compactAtTokens,
    waitsLong: name === LEAD || stored.planModeRequired,
    mail: mailDelivery(log, { take, acknowledge: (ids) => inbox.acknowledge(ids) }),
    async maySpend(signal, options) {
      // A teammate that has agreed to shut down makes no further request.
      if (requests.isLeaving(name)) member.interrupt(QUIT);
      signal.throwIfAborted();
      await seat.maySpend(signal, options);
    },
    report(event) {
      seat.report(event);
      if (event.type !== 'worked') return;
      loopGuard.reset(name);
      if (event.mayHaveChangedFiles) team.landing.collisions.touched(worktree);
    },
  });
}
