import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { type Letter, letterSchema } from '../../shared/messages/letter';
import { Journal } from './journal';

export const lineStamp = z.object({ id: z.string(), at: z.number() });

/** What a member has said, and whether that was its last word on all that it was told. */
export const saidSchema = z.object({ text: z.string(), endsTurn: z.boolean() });
type Said = z.infer<typeof saidSchema>;

/** The lines that mean the same with every engine. */
export const commonLineSchema = z.discriminatedUnion('type', [
  lineStamp.extend({ type: z.literal('letter'), letter: letterSchema }),
  /** Stands for everything before it, so the log is never read further back. */
  lineStamp.extend({
    type: z.literal('compaction'),
    letters: z.array(letterSchema),
    seen: z.array(z.string()),
    lastText: z.string(),
    turnId: z.string(),
  }),
  /** A turn that ended without the member's last word. */
  lineStamp.extend({ type: z.literal('halt'), text: z.string(), isError: z.boolean() }),
]);

const COMMON_TYPES: string[] = commonLineSchema.options.map(({ shape }) => shape.type.value);

/** An engine's own line. It carries `said` itself, so that no crash can part the two. */
const engineLineSchema = z.looseObject({
  ...lineStamp.shape,
  type: z.string().refine((type) => !COMMON_TYPES.includes(type)),
  said: saidSchema.optional(),
});

type CommonLine = z.infer<typeof commonLineSchema>;
type LogLine = CommonLine | z.infer<typeof engineLineSchema>;
export type LineDraft<Each = CommonLine> = Each extends unknown ? Omit<Each, 'id' | 'at'> : never;

const isCommon = (line: LogLine): line is CommonLine => COMMON_TYPES.includes(line.type);

/** Version 0.1 stored replies without `said`. */
const earlierReplySchema = z.object({
  type: z.literal('reply'),
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  stop: z.string().nullable(),
});
const EARLIER_SHORT_STOPS =
  /^(pause_turn|max_tokens|model_context_window_exceeded|schema_enforcement_failed|interrupted|refusal)$/;

function saidInEarlierReply(line: LogLine): Said | undefined {
  if (line.type !== 'reply') return undefined;
  const { data: reply } = earlierReplySchema.safeParse(line);
  if (!reply) return undefined;
  const texts = reply.content.flatMap(({ type, text = '' }) => (type === 'text' ? text : []));
  const hasCalls = reply.content.some(({ type }) => type === 'tool_use');
  const endsTurn = !hasCalls && !EARLIER_SHORT_STOPS.test(reply.stop ?? '');
  return { text: texts.join('\n\n').trim(), endsTurn };
}

const PAGE = 500;
/** A letter is sent twice only after a crash or as a reminder, and then it is a recent one. */
const KEPT_IDS = 2000;

async function readSinceCompaction(journal: Journal<LogLine>): Promise<LogLine[]> {
  const pages: LogLine[][] = [];
  let offset: number | undefined;
  do {
    const { items, start } = await journal.readBefore(offset, PAGE);
    const compaction = items.findLastIndex(({ type }) => type === 'compaction');
    pages.unshift(items.slice(Math.max(0, compaction)));
    offset = compaction < 0 ? start : 0;
  } while (offset > 0);
  // A write that was cut short is made again whole.
  return [...new Map(pages.flat().map((line) => [line.id, line])).values()];
}

/**
 * A member's transcript, as far as its team needs it: which mail it has had, and whether it has
 * answered. Its engine keeps lines of its own in the same file, so that all have one order.
 */
export class MemberLog {
  /** The last thing that it said in this turn, or in the one that has just ended. */
  lastText = '';
  /** Changes with each turn that ends with its last word. Empty before the first. */
  turnId = '';
  /** It has not had its last word on everything that it was told. */
  owesReply = false;
  /** Its last turn was ended on purpose. */
  wasInterrupted = false;

  /** From the last compaction on. */
  #lines: LogLine[] = [];
  /** The ids of its letters, oldest first. A compaction drops the oldest. */
  #seen = new Set<string>();
  #follower: ((line: LogLine) => void) | undefined;
  #lastWrite: Promise<void> = Promise.resolve();
  /** What a failed write left out. It goes first in the next, so the file has no gap. */
  #unstored: LogLine[] = [];

  private constructor(private readonly journal: Journal<LogLine>) {}

  static async open(path: string): Promise<MemberLog> {
    const log = new MemberLog(new Journal(path, z.union([engineLineSchema, commonLineSchema])));
    for (const line of await readSinceCompaction(log.journal)) log.#apply(line);
    return log;
  }

  hasSeen(letterId: string): boolean {
    return this.#seen.has(letterId);
  }

  /** The newest of its type that the member can still see. */
  lastLetter(type: string): Letter | undefined {
    return this.#letters.findLast((letter) => letter.type === type);
  }

  /** Its engine hears the lines since the last compaction, and then each as it is recorded. */
  follow(follower: (line: LogLine) => void): void {
    this.#follower = follower;
    for (const line of this.#lines) follower(line);
  }

  /** Counts at once; the promise says when it is stored. */
  record(
    drafts: (LineDraft | { type: string; said?: Said })[],
    options?: { sync: boolean },
  ): Promise<void> {
    const lines = drafts.map((draft) => ({ id: randomUUID(), at: Date.now(), ...draft }));
    for (const line of lines) this.#apply(line);
    this.#lastWrite = this.flush().then(async () => {
      this.#unstored.push(...lines);
      await this.journal.append(this.#unstored, options);
      this.#unstored = [];
    });
    return this.#lastWrite;
  }

  /** From now on the member sees only these letters. */
  compact(letters: Letter[]): Promise<void> {
    // The newest ids stay, and those of the letters being replaced, among which is the prompt.
    const current = new Set(this.#letters.map(({ id }) => id));
    const oldest = this.#seen.size - KEPT_IDS;
    const seen = [...this.#seen].filter((id, index) => index >= oldest || current.has(id));
    const { lastText, turnId } = this;
    return this.record([{ type: 'compaction', letters, seen, lastText, turnId }]);
  }

  /** Waits for all that was recorded. Whoever recorded a line hears of a failure to store it. */
  flush(): Promise<void> {
    return this.#lastWrite.catch(() => undefined);
  }

  get #letters(): Letter[] {
    return this.#lines.filter(isCommon).flatMap((line) => {
      if (line.type === 'compaction') return line.letters;
      return line.type === 'letter' ? line.letter : [];
    });
  }

  #apply(line: LogLine): void {
    if (!isCommon(line)) {
      const said = line.said ?? saidInEarlierReply(line);
      if (said) this.#hear(said, line.id);
    } else if (line.type === 'halt') {
      this.wasInterrupted = !line.isError;
    } else {
      if (line.type === 'letter') {
        this.#seen.add(line.letter.id);
        if (!this.owesReply) this.lastText = '';
      } else {
        this.#seen = new Set(line.seen);
        this.#lines = [];
        this.lastText = line.lastText;
        this.turnId = line.turnId;
      }
      this.owesReply = true;
      this.wasInterrupted = false;
    }
    this.#lines.push(line);
    this.#follower?.(line);
  }

  #hear({ text, endsTurn }: Said, lineId: string): void {
    this.lastText = text || this.lastText;
    this.owesReply = !endsTurn;
    this.wasInterrupted = false;
    if (endsTurn) this.turnId = lineId;
  }
}
