import type { Letter } from '../../../../shared/messages/letter';
import type { ToolCall } from '../../../../shared/agent/tool-call';
import type { MemberLog } from '../../../store/member-log';
import { endsTurn, replyText } from '../../log/stop';
import { type Draft, type TranscriptEntry, entrySchema, keyOf } from '../../log/transcript';
import { type ApiMessage, historyOf } from './history';
import { type Images, imagesOf } from './images';

export interface OpenCall extends ToolCall {
  started: boolean;
}

/** What the model sees. It follows from the member's log alone. */
export class Conversation {
  /** From the last compaction on. */
  entries: TranscriptEntry[] = [];
  /** The calls of the last reply that have no result, by key. */
  readonly openCalls = new Map<string, OpenCall>();

  #images: Images = new Map();

  constructor(readonly log: MemberLog) {
    log.follow((line) => {
      const { data: entry } = entrySchema.safeParse(line);
      if (entry) this.#apply(entry);
    });
  }

  /** Counts at once; the promise says when it is stored. */
  record(drafts: Draft[], options?: { sync: boolean }): Promise<void> {
    const lines = drafts.map((draft) =>
      draft.type === 'reply'
        ? { ...draft, said: { text: replyText(draft.content), endsTurn: endsTurn(draft) } }
        : draft,
    );
    return this.log.record(lines, options);
  }

  /** As the API gets it. `bare`: without thinking and images. */
  async history(setup: string, bare = false): Promise<ApiMessage[]> {
    const entries = [...this.entries];
    this.#images = await imagesOf(entries, this.#images);
    return historyOf(entries, setup, bare, this.#images);
  }

  /** The letters in `entries`, from an index on. */
  lettersFrom(index: number): Letter[] {
    return this.entries.slice(index).flatMap((entry) => {
      if (entry.type === 'compaction') return entry.letters;
      return entry.type === 'letter' ? entry.letter : [];
    });
  }

  #apply(entry: TranscriptEntry): void {
    switch (entry.type) {
      case 'halt':
      case 'wrote':
        return;
      case 'start': {
        const call = this.openCalls.get(entry.key);
        if (call) call.started = true;
        return;
      }
      case 'letter':
        break;
      case 'reply':
        this.openCalls.clear();
        for (const [index, block] of entry.content.entries()) {
          if (block.type !== 'tool_use') continue;
          const { id, name, input } = block;
          const key = keyOf(entry, index);
          this.openCalls.set(key, { id, key, name, input, started: false });
        }
        break;
      case 'result':
        this.openCalls.delete(entry.key);
        break;
      case 'compaction':
        this.entries = [];
        break;
    }
    this.entries.push(entry);
  }
}
