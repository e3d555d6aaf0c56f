import type { Journal } from '../../../store/journal';
import { endsTurn, textOf } from '../stop';
import {
  type Draft,
  type Entry,
  keyOf,
  openTranscript,
  readSinceCompaction,
  stamped,
} from './transcript';
import type { Letter, ToolCall } from '../types';

export interface OpenCall extends ToolCall {
  started: boolean;
}

/** An agent's state, which follows from its transcript alone. It holds only what the model sees. */
export class Conversation {
  /** From the last compaction on. */
  entries: Entry[] = [];
  /** The ids of its letters, oldest first. A compaction drops the oldest. */
  seen = new Set<string>();
  /** The calls of the last reply that have no result, by key. */
  readonly openCalls = new Map<string, OpenCall>();
  /** The last thing that the model said in this turn, or in the one that has just ended. */
  lastText = '';
  turnId = '';
  /** The model has not had its last word on everything that it was told. */
  owesReply = false;
  /** The turn ended all the same, by an interrupt or a failure. */
  halted: 'interrupt' | 'failure' | undefined;
  #lastWrite: Promise<void> = Promise.resolve();
  /** What a failed write left out. It goes first in the next, so the transcript has no gap. */
  #unstored: Entry[] = [];

  private constructor(private readonly transcript: Journal<Entry>) {}

  static async open(path: string): Promise<Conversation> {
    const conversation = new Conversation(openTranscript(path));
    for (const entry of await readSinceCompaction(conversation.transcript)) {
      conversation.#apply(entry);
    }
    return conversation;
  }

  /** Counts at once; the promise says when it is stored. */
  record(drafts: Draft[], options?: { sync: boolean }): Promise<void> {
    const entries = drafts.map(stamped);
    for (const entry of entries) this.#apply(entry);
    this.#lastWrite = this.flush().then(async () => {
      this.#unstored.push(...entries);
      await this.transcript.append(this.#unstored, options);
      this.#unstored = [];
    });
    return this.#lastWrite;
  }

  /** Whoever recorded an entry hears of a failure to store it. */
  flush(): Promise<void> {
    return this.#lastWrite.catch(() => undefined);
  }

  /** The letters in `entries`, from an index on. */
  lettersFrom(index: number): Letter[] {
    return this.entries.slice(index).flatMap((entry) => {
      if (entry.type === 'compaction') return entry.letters;
      return entry.type === 'letter' ? entry.letter : [];
    });
  }

  #apply(entry: Entry): void {
    switch (entry.type) {
      case 'note':
        return;
      case 'halt':
        this.halted = entry.isError ? 'failure' : 'interrupt';
        return;
      case 'start': {
        const call = this.openCalls.get(entry.key);
        if (call) call.started = true;
        return;
      }
      case 'letter':
        this.seen.add(entry.letter.id);
        if (!this.owesReply) this.lastText = '';
        this.owesReply = true;
        break;
      case 'reply':
        this.openCalls.clear();
        for (const [index, block] of entry.content.entries()) {
          if (block.type !== 'tool_use') continue;
          const { id, name, input } = block;
          const key = keyOf(entry, index);
          this.openCalls.set(key, { id, key, name, input, started: false });
        }
        this.lastText = textOf(entry.content) || this.lastText;
        this.owesReply = !endsTurn(entry);
        if (!this.owesReply) this.turnId = entry.id;
        break;
      case 'result':
        this.openCalls.delete(entry.key);
        break;
      case 'compaction':
        this.seen = new Set(entry.seen);
        this.entries = [];
        this.lastText = entry.lastText;
        this.turnId = entry.turnId;
        this.owesReply = true;
        break;
    }
    this.halted = undefined;
    this.entries.push(entry);
  }
}
