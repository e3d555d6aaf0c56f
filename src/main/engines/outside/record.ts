import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Letter } from '../../../shared/messages/letter';
import { PartialReply } from '../log/partial-reply';
import { entrySchema, keyOf } from '../log/transcript';
import { replyText } from '../log/stop';
import type { Seat } from '../engine';
import type { Mask } from '../../exec/environment/mask';
import { INTERRUPTED_CALL, NOT_RUN } from '../tools/call';
import type { ToolContent } from '../tools/tool';

const lineSchema = z.discriminatedUnion('type', [
  ...entrySchema.options,
  /** The program's own id for the conversation that it keeps. */
  z.object({ type: z.literal('conversation'), engine: z.string(), conversation: z.string() }),
  /** These letters go to the program in one message, which it may never store. */
  z.object({ type: z.literal('sent'), message: z.string(), letters: z.array(z.string()) }),
  /** The program has these letters in that conversation. */
  z.object({ type: z.literal('heard'), letters: z.array(z.string()) }),
]);

type Line = { type: string } & Record<string, unknown>;

export interface CallResult {
  content: ToolContent;
  isError: boolean;
}

/** A call whose result the model may never have seen. */
interface Call {
  name: string;
  input: unknown;
  started: boolean;
  answered: boolean;
  /** It was made by a program that has ended since, so the model may well make it again. */
  cutOff: boolean;
}

/**
 * The log of a member whose conversation another program keeps. It has the built-in engine's lines,
 * so that one reader shows all members. After `log.compact`, it knows of no conversation, and the
 * letters given there are unheard: that is all it takes to begin a new one.
 */
export class MemberRecord {
  conversationId: string | undefined;
  #letters: Letter[] = [];
  readonly #heard = new Set<string>();
  /** The letters of each message that was sent since a turn last ended well. */
  readonly #sent = new Map<string, string[]>();
  readonly #calls = new Map<string, Call>();
  #partial = new PartialReply();

  constructor(
    private readonly engine: string,
    private readonly seat: Pick<Seat, 'log' | 'mail' | 'report'>,
    private readonly mask: Mask,
  ) {
    seat.log.follow((line) => {
      const { data } = lineSchema.safeParse(line);
      if (data) this.#apply(data);
    });
    this.programEnded();
  }

  /** The program has begun a new conversation, which has heard no letter. */
  begin(conversation: string): Promise<void> {
    return this.#write([{ type: 'conversation', engine: this.engine, conversation }], true);
  }

  /** Takes new mail into the log, and gives all letters that the conversation has not `heard`. */
  async unheard(): Promise<Letter[]> {
    await this.seat.mail.take((text) => Promise.resolve(this.mask.text(text)));
    return this.#letters.filter(({ id }) => !this.#heard.has(id));
  }

  heard(letters: Letter[]): Promise<void> {
    return this.#write([{ type: 'heard', letters: letters.map(({ id }) => id) }]);
  }

  sending(message: string, letters: Letter[]): Promise<void> {
    return this.#write([{ type: 'sent', message, letters: letters.map(({ id }) => id) }]);
  }

  /** For a resumed conversation: of the latest messages, it has heard just those that are `stored`. */
  async recheck(stored: (messages: string[]) => Promise<string[] | undefined>): Promise<void> {
    const kept = this.#sent.size > 0 && (await stored([...this.#sent.keys()]));
    if (!kept) return;
    for (const id of [...this.#sent.values()].flat()) this.#heard.delete(id);
    const letters = kept.flatMap((message) => this.#sent.get(message) ?? []);
    await this.#write([{ type: 'heard', letters }]);
  }

  /** Shows output at once. It is stored with the next call, or when the turn ends. */
  stream(delta: { kind: 'text' | 'thinking'; text: string } | { kind: 'reset' }): void {
    const shown = 'text' in delta ? { ...delta, text: this.mask.text(delta.text) } : delta;
    this.#partial.add(shown);
    this.seat.report({ type: 'delta', delta: shown });
  }

  /** Stores what was streamed. `endsTurn`: it is the member's last word on all that it has heard. */
  said({ endsTurn, lastWord }: { endsTurn: boolean; lastWord?: string }): Promise<void> {
    if (!endsTurn && this.#partial.blocks.length === 0) return Promise.resolve();
    const reply = {
      ...this.#reply(endsTurn),
      ...(lastWord && { said: { text: lastWord, endsTurn } }),
    };
    return this.#write([...(endsTurn ? this.#abandoned() : []), reply]);
  }

  /**
   * Stores a call and gives its key. The repeat of one that was cut off gets the same key, and so
   * makes nothing twice; but consent that a change has used is not used again.
   */
  async called(
    { name, input }: Pick<Call, 'name' | 'input'>,
    resumable = false,
  ): Promise<{ key: string; resumed: boolean }> {
    for (const [key, call] of this.#calls) {
      const mayRepeat = call.cutOff && (resumable || !(call.started || call.answered));
      if (!mayRepeat || call.name !== name || !isDeepStrictEqual(call.input, input)) continue;
      call.cutOff = false;
      await this.said({ endsTurn: false });
      return { key, resumed: call.started };
    }
    const reply = this.#reply(false, { type: 'tool_use', id: randomUUID(), name, input });
    await this.#write([reply]);
    return { key: keyOf(reply, reply.content.length - 1), resumed: false };
  }

  started(key: string): Promise<void> {
    return this.#write([{ type: 'start', key }]);
  }

  async answered(key: string, result: CallResult): Promise<void> {
    if (this.#calls.get(key)?.answered) return;
    await this.#write([{ type: 'result', key, ...result }]);
  }

  programEnded(): void {
    for (const call of this.#calls.values()) call.cutOff = true;
  }

  /** The lines that store what was streamed of a turn that ends early, and close its calls. */
  abandon(): Line[] {
    const streamed = this.#partial.blocks.length > 0 ? [this.#reply(false)] : [];
    return [...streamed, ...this.#abandoned()];
  }

  #write(lines: Line[], sync = false): Promise<void> {
    return this.seat.log.record(lines, { sync });
  }

  #reply(endsTurn: boolean, ...calls: object[]): { type: 'reply'; id: string; content: object[] } {
    // A secret may have come in two pieces.
    const blocks = this.#partial.blocks.map((block) =>
      block.type === 'text'
        ? { ...block, text: this.mask.text(block.text) }
        : { ...block, thinking: this.mask.text(block.thinking) },
    );
    this.#partial = new PartialReply();
    const stored = {
      model: this.engine,
      setup: this.engine,
      tokens: 0,
      stop: endsTurn ? 'end_turn' : 'tool_use',
      said: { text: replyText(blocks), endsTurn },
    };
    return { ...stored, type: 'reply', id: randomUUID(), content: [...blocks, ...calls] };
  }

  /** The results that close whatever is still open. */
  #abandoned(): Line[] {
    return [...this.#calls].flatMap(([key, { started, answered }]) => {
      const content = started ? INTERRUPTED_CALL : NOT_RUN;
      return answered ? [] : { type: 'result', key, content, isError: true };
    });
  }

  #apply(line: z.infer<typeof lineSchema>): void {
    switch (line.type) {
      case 'letter':
        this.#letters.push(line.letter);
        break;
      case 'sent':
        this.#sent.set(line.message, line.letters);
        break;
      case 'heard':
        for (const id of line.letters) this.#heard.add(id);
        break;
      case 'compaction':
        this.#letters = [...line.letters];
        this.#calls.clear();
        this.#heard.clear();
        this.#sent.clear();
        this.conversationId = undefined;
        break;
      case 'conversation':
        this.#heard.clear();
        this.#sent.clear();
        this.conversationId = line.engine === this.engine ? line.conversation : undefined;
        break;
      case 'reply':
        if (line.stop === 'end_turn') this.#sent.clear();
        for (const [key, { answered, cutOff }] of this.#calls) {
          // The model has gone on from the result, so it has seen it.
          if (answered && (!cutOff || line.stop === 'end_turn')) this.#calls.delete(key);
        }
        for (const [index, block] of line.content.entries()) {
          if (block.type !== 'tool_use') continue;
          const call = { ...block, started: false, answered: false, cutOff: false };
          this.#calls.set(keyOf(line, index), call);
        }
        break;
      case 'start':
      case 'result': {
        const call = this.#calls.get(line.key);
        if (call) call[line.type === 'start' ? 'started' : 'answered'] = true;
        // To make one again that has failed is a new attempt.
        if (line.type === 'result' && line.isError) this.#calls.delete(line.key);
        break;
      }
      case 'halt':
      case 'wrote':
        break;
    }
  }
}
