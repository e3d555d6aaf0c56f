import { z } from 'zod';
import { Journal } from './journal';

const callLineSchema = z.object({
  /** Also that of the mail with its result. */
  id: z.string(),
  key: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
  done: z.boolean(),
});
export type StoredCall = z.infer<typeof callLineSchema>;

const RECENT_LINES = 50;

/** A member's calls whose result it was promised as mail. */
export class CallJournal {
  readonly #journal: Journal<StoredCall>;

  constructor(path: string) {
    this.#journal = new Journal(path, callLineSchema);
  }

  async unfinished(): Promise<StoredCall[]> {
    const { items } = await this.#journal.readBefore(undefined, RECENT_LINES);
    return [...new Map(items.map((call) => [call.id, call])).values()].filter(({ done }) => !done);
  }

  record(call: StoredCall): Promise<void> {
    return this.#journal.append(call);
  }
}
