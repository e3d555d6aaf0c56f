import type { Letter } from '../../../../shared/messages/letter';
import { SYSTEM } from '../../../../shared/names';
import type { Conversation } from './conversation';
import { SELF } from '../../envelope';
import { replyRoom, type Setup, usableWindow } from '../request';
import { handlingOf } from '../../log/stop';
import { summarise, type Summarising } from './summary';
import { cutMiddle, estimateTokens, isBlank, lengthFor } from '../../../lib/text';
import type { TranscriptEntry } from '../../log/transcript';
import type { ModelLimits } from '../types';

const MEDIA_TOKENS = 2000;
/** Of the room for the history: the most that the prompt, or the unanswered letters, may keep. */
const VERBATIM_SHARE = 1 / 4;

function tokensIn(entry: TranscriptEntry): number {
  if (entry.type !== 'result' || typeof entry.content === 'string') {
    const image = entry.type === 'letter' && entry.letter.image ? MEDIA_TOKENS : 0;
    return (
      image + estimateTokens(JSON.stringify(entry.type === 'compaction' ? entry.letters : entry))
    );
  }
  return entry.content.reduce(
    (sum, block) => sum + (block.type === 'text' ? estimateTokens(block.text) : MEDIA_TOKENS),
    0,
  );
}

/** The size of the next request: the API's own count up to its last reply, then an estimate. */
export function contextSize({ entries }: Conversation, setup: Setup): number {
  let size = 0;
  for (const entry of entries.toReversed()) {
    if (entry.type === 'reply' && entry.tokens > 0) return size + entry.tokens;
    size += tokensIn(entry);
  }
  return size + setup.tokens;
}

/** The size of history at which to compact. It leaves room for a reply, and for an estimate that is low. */
export const roomFor = (limits: ModelLimits, setup: Setup, compactAt = Infinity): number =>
  Math.min(compactAt, usableWindow(limits) - replyRoom(limits) - setup.tokens);

/** Whether a compaction could make it any smaller. */
export const canCompact = ({ entries }: Conversation): boolean => entries.length > 1;

function shortened(letter: Letter, tokens: number): Letter {
  if (estimateTokens(letter.text) <= tokens) return letter;
  const length = lengthFor(letter.text, tokens);
  return { ...letter, text: cutMiddle(letter.text, length, 'Cut here: your notes have the rest.') };
}

/**
 * Replaces the whole history with the prompt, the model's notes, the briefing and the letters that
 * it has not answered. No reply is kept: its thinking is bound to what came before it. So no call is
 * ever parted from its result either.
 */
export async function compact(
  conversation: Conversation,
  job: Summarising & { briefing: () => string; compactAt?: number; overflowed: boolean },
): Promise<void> {
  const { entries, log } = conversation;
  const { setup, limits } = job;
  const room = roomFor(limits, setup);
  const fits = !job.overflowed && contextSize(conversation, setup) < limits.contextWindow;
  const summary = await summarise(job, await conversation.history(setup.digest), { fits, room });
  const briefing = job.briefing();

  const verbatim = Math.max(0, roomFor(limits, setup, job.compactAt)) * VERBATIM_SHARE;
  const prompt = conversation.lettersFrom(0).find(({ type }) => type === 'prompt');
  const lastReply = entries.findLastIndex(
    (entry) => entry.type === 'reply' && handlingOf(entry).kept,
  );
  const unanswered = conversation
    .lettersFrom(lastReply + 1)
    .filter((letter) => letter !== prompt && log.hasSeen(letter.id));

  const letters: Letter[] = [
    ...(prompt ? [shortened(prompt, verbatim)] : []),
    { id: 'summary', from: SELF, type: 'summary', text: summary },
    ...(isBlank(briefing)
      ? []
      : [{ id: 'briefing', from: SYSTEM, type: 'briefing', text: briefing }]),
    ...unanswered.map((letter) => shortened(letter, verbatim / unanswered.length)),
  ];
  await log.compact(letters);
}
