import { z } from 'zod';
import type { LogEntry } from '../../../shared/agent/log';
import { mailWords } from '../../../shared/messages/mail-words';
import { USER } from '../../../shared/names';
import { jsonOf, type FileLine } from '../../store/lines';
import type { LineDraft } from '../../store/member-log';
import { lenient, lenientListOf, text } from '../config';

const count = z.number().catch(0);
const flag = lenient(z.boolean());

const blockSchema = z.object({
  type: z.string(),
  text,
  thinking: text,
  id: text,
  name: text,
  input: z.unknown().optional(),
  tool_use_id: text,
  content: lenient(z.union([z.string(), z.array(z.object({ type: z.string(), text }))])),
  is_error: flag,
});
type Block = z.infer<typeof blockSchema>;

const chatLineSchema = z.object({
  type: z.enum(['user', 'assistant']),
  uuid: text,
  parentUuid: text,
  timestamp: text,
  teamName: text,
  agentName: text,
  isMeta: flag,
  isApiErrorMessage: flag,
  isCompactSummary: flag,
  toolUseResult: z.unknown().optional(),
  message: z.object({
    id: text,
    model: text,
    stop_reason: text,
    content: z.union([
      z.string().transform((said): Block[] => [{ type: 'text', text: said }]),
      lenientListOf(blockSchema),
    ]),
    usage: lenient(
      z.object({
        input_tokens: count,
        output_tokens: count,
        cache_creation_input_tokens: count,
        cache_read_input_tokens: count,
      }),
    ),
  }),
});

/** A line of a transcript that is part of the conversation. */
export type ChatLine = z.infer<typeof chatLineSchema> & { id: string; at: number };

/** Undefined for the other kinds of line, which make up most of a transcript's bytes. */
export function chatLineOf(line: FileLine): ChatLine | undefined {
  if (!line.bytes.includes('"user"') && !line.bytes.includes('"assistant"')) return undefined;
  const value = jsonOf(line) as { type?: unknown } | null | undefined;
  if (value?.type !== 'user' && value?.type !== 'assistant') return undefined;
  const parsed = chatLineSchema.safeParse(value).data;
  if (!parsed || parsed.isMeta) return undefined;
  const at = Date.parse(parsed.timestamp ?? '') || 0;
  return { ...parsed, id: parsed.uuid ?? `${at}-${line.start}`, at };
}

/** Its writer has not finished it, so it is read again later. */
export const isUnfinished = (line: FileLine): boolean => line.open && jsonOf(line) === undefined;

export interface ChatLetter {
  from: string;
  text: string;
  summary?: string;
}

const OPENING = '<teammate-message ';
const CLOSING = '\n</teammate-message>';

/** A structured message may have prose after it. */
function withoutProse(body: string): string {
  const [first = ''] = body.split('\n', 1);
  const isStructured = first !== body && mailWords({ text: first }).type !== undefined;
  return isStructured ? first : body;
}

/** The mail in a user's text. */
export function lettersIn(said: string): ChatLetter[] {
  return said
    .split(CLOSING)
    .slice(0, -1)
    .flatMap((part) => {
      const tagged = part.slice(Math.max(0, part.indexOf(OPENING)));
      const end = tagged.indexOf('>\n');
      const attribute = (name: string): string | undefined =>
        new RegExp(` ${name}="([^"]*)"`).exec(tagged.slice(0, end))?.[1];
      const from = tagged.startsWith(OPENING) && end !== -1 ? attribute('teammate_id') : undefined;
      if (from === undefined) return [];
      return { from, text: withoutProse(tagged.slice(end + 2)), summary: attribute('summary') };
    });
}

/** An entry without what it has from its line. */
type Body = LineDraft<LogEntry>;

function heard(said: string): Body[] {
  const letters = lettersIn(said);
  if (letters.length === 0) return [{ kind: 'message', from: USER, text: said }];
  return letters.map(({ from, text }) => ({ kind: 'message', from, ...mailWords({ text }) }));
}

function bodiesOf(block: Block, line: ChatLine): Body[] {
  switch (block.type) {
    case 'text':
      if (!block.text?.trim()) return [];
      if (line.type === 'user') return heard(block.text);
      return line.isApiErrorMessage
        ? [{ kind: 'note', text: block.text, isError: true }]
        : [{ kind: 'text', text: block.text }];
    case 'thinking':
      return block.thinking?.trim() ? [{ kind: 'thinking', text: block.thinking }] : [];
    case 'tool_use':
      return [
        { kind: 'call', callId: block.id ?? line.id, tool: block.name ?? '', input: block.input },
      ];
    case 'tool_result': {
      const { content = '', tool_use_id: callId = '', is_error: isError = false } = block;
      const output =
        typeof content === 'string'
          ? content
          : content.map((part) => part.text ?? `[${part.type}]`).join('\n');
      return [{ kind: 'result', callId, output, isError }];
    }
    default:
      return [];
  }
}

/** In the order of time, as older versions write some lines out of it. */
export function logEntriesOf(lines: ChatLine[]): LogEntry[] {
  return lines
    .toSorted((a, b) => a.at - b.at)
    .flatMap((line) => {
      const bodies: Body[] = line.isCompactSummary
        ? [{ kind: 'note', text: 'Compacted the conversation to make room.' }]
        : line.message.content.flatMap((block) => bodiesOf(block, line));
      return bodies.map((body, place) => ({ ...body, id: `${line.id}:${place}`, at: line.at }));
    });
}
