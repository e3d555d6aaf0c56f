import type Anthropic from '@anthropic-ai/sdk';
import type { EntryOf } from './transcript';

type Reply = Pick<EntryOf<'reply'>, 'stop' | 'content'>;

/** Kumiki's own stop reason, for what had come of a reply when its turn was interrupted. */
export const INTERRUPTED = 'interrupted';

/** What follows from the way in which a reply stopped. */
interface StopHandling {
  /** Its calls may run. Otherwise any of them may be incomplete. */
  whole: boolean;
  /** It stays in the history. */
  kept: boolean;
  /** What the model is told next. Without one, a reply that has no call ends the turn. */
  nudge?: string;
  /** Why the turn fails, if the model keeps stopping like this. */
  trouble?: string;
}

const WHOLE: StopHandling = { whole: true, kept: true };

const HANDLINGS: Record<Anthropic.StopReason | typeof INTERRUPTED, StopHandling> = {
  end_turn: WHOLE,
  tool_use: WHOLE,
  stop_sequence: { whole: false, kept: true },
  pause_turn: { ...WHOLE, nudge: 'Go on.', trouble: 'The API paused the reply' },
  max_tokens: {
    whole: false,
    kept: true,
    nudge:
      'Your reply reached the output limit and was cut off. Go on from there in smaller steps; write a large file in several parts.',
    trouble: 'The reply was cut off at the output limit',
  },
  model_context_window_exceeded: {
    whole: false,
    kept: true,
    nudge: 'Your reply was cut off, because the context was full. Go on from there.',
    trouble: 'The reply was cut off by a full context',
  },
  schema_enforcement_failed: {
    whole: false,
    kept: false,
    nudge: 'Your reply did not match the schema of a tool and was discarded. Try again.',
    trouble: 'The reply did not match the schema of its tool',
  },
  interrupted: { whole: false, kept: true, nudge: 'Your reply was interrupted at this point.' },
  // Sending a refused reply back would only draw another refusal.
  refusal: { whole: false, kept: false },
};

const BY_REASON = new Map<string | null, StopHandling>(Object.entries(HANDLINGS));

/** Of a stop reason that is newer than this code, we cannot know that the reply is whole. */
export const handlingOf = ({ stop }: Reply): StopHandling =>
  BY_REASON.get(stop) ?? { whole: false, kept: true };

export function endsTurn(reply: Reply): boolean {
  const { kept, nudge } = handlingOf(reply);
  return kept && nudge === undefined && !reply.content.some(({ type }) => type === 'tool_use');
}

export const replyText = (content: Anthropic.ContentBlock[]): string =>
  content
    .flatMap((block) => (block.type === 'text' ? block.text : []))
    .join('\n\n')
    .trim();
