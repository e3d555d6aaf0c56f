import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { type Letter, letterSchema } from '../../shared/messages/letter';
import { USER } from '../../shared/names';
import { Journal } from './journal';

export const lineStamp = z.object({ id: z.string(), at: z.number() });

/** What a member has said, and whether that was its last word on all that it was told. */
export const saidSchema = z.object({ text: z.string(), endsTurn: z.boolean() });
type Said = z.infer<typeof saidSchema>;

/** The lines that mean the same with every engine. */
export const commonLineSchema = z.discriminatedUnion('type', [
  lineStamp.extend({ type: z.literal('letter'), letter: letterSchema }),
  /** With `fromUser` it stands for everything before it, so the log is never read further back. */
  lineStamp.extend({
    type: z.literal('compaction'),
    letters: z.array(letterSchema),
    seen: z.array(z.string()),
    lastText: z.string(),
    turnId: z.string(),
    lastTaskId: z.string().optional(),
    fromUser: z.array(letterSchema).optional(),
    unanswered: z.array(letterSchema).optional(),
    /** No summary is among its letters: the history was not needed. */
    isFresh: z.boolean().optional(),
  }),
  /** It has sent a message to these members. */
  lineStamp.extend({ type: z.literal('wrote'), to: z.array(z.string()) }),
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
    const compaction = items.findLastIndex((line) => line.type === 'compaction' && line.fromUser);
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
  /** The task that it was sent last. */
  lastTaskId: string | undefined;
  /** The bytes of the lines since the last compaction. */
  size = 0;
  /** All of the user's own messages, as any may be meant to last. */
  fromUser: Letter[] = [];
  /** Members' messages in this context, to whose senders it has not written since. */
  unanswered: Letter[] = [];

  /** From the last compaction on. */
  #lines: LogLine[] = [];
  /** The ids of its letters, oldest first. A compaction drops the oldest. */
  #seen = new Set<string>();
  #follower: ((line: LogLine) => void) | undefined;
  readonly #compactionListeners: (() => void)[] = [];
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

  onCompaction(listener: () => void): void {
    this.#compactionListeners.push(listener);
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
  compact(letters: Letter[], { isFresh = false } = {}): Promise<void> {
    // The newest ids stay, and those of the letters being replaced, among which is the prompt.
    const current = new Set(this.#letters.map(({ id }) => id));
    const oldest = this.#seen.size - KEPT_IDS;
    // An attachment comes again with the next letter that links to it.
    const isShown = (id: string): boolean =>
      !id.startsWith('attachment:') || letters.some((letter) => letter.id === id);
    const seen = [...this.#seen].filter(
      (id, index) => (index >= oldest || current.has(id)) && isShown(id),
    );
    const { lastText, turnId, lastTaskId, fromUser } = this;
    const unanswered = isFresh ? [] : this.unanswered;
    const kept = { lastText: isFresh ? '' : lastText, turnId, lastTaskId, fromUser, unanswered };
    return this.record([{ type: 'compaction', letters, seen, ...kept, isFresh }]);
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
    } else if (line.type === 'wrote') {
      this.unanswered = this.unanswered.filter(({ from }) => !line.to.includes(from));
    } else {
      if (line.type === 'letter') this.#receive(line.letter);
      else this.#beginAt(line);
      this.owesReply = true;
      this.wasInterrupted = false;
    }
    this.#lines.push(line);
    if (line.type !== 'compaction') this.size += Buffer.byteLength(JSON.stringify(line));
    this.#follower?.(line);
  }

  #receive(letter: Letter): void {
    this.#seen.add(letter.id);
    if (!this.owesReply) this.lastText = '';
    if (letter.type === 'task_assignment') this.lastTaskId = letter.taskId;
    if (letter.type !== undefined) return;
    if (letter.from === USER) this.fromUser = [...this.fromUser, letter];
    else this.unanswered = [...this.unanswered, letter];
  }

  #beginAt(line: CommonLine & { type: 'compaction' }): void {
    this.#seen = new Set(line.seen);
    this.#lines = [];
    this.size = 0;
    this.lastText = line.lastText;
    this.turnId = line.turnId;
    this.lastTaskId = line.lastTaskId;
    this.fromUser = line.fromUser ?? this.fromUser;
    this.unanswered = line.unanswered ?? [];
    for (const listener of this.#compactionListeners) listener();
  }

  #hear({ text, endsTurn }: Said, lineId: string): void {
    this.lastText = text || this.lastText;
    this.owesReply = !endsTurn;
    this.wasInterrupted = false;
    if (endsTurn) this.turnId = lineId;
  }
}
