import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { type ApiCommandName, apiCommands, type ApiEvent } from '../../../shared/contract';
import type { Link } from '../../lib/link';
import type { Caller } from '../../runtime/caller';
import { warn } from '../../store/errors';
import { callSchema, noParams, receivedSchema } from '../protocol';

/** How long a client that has lost its link keeps its jobs, and the answers that it missed. */
const KEPT_MS = 15 * 60_000;
const MOST_OUTPUT_CHARACTERS = 256_000;

type Output = Extract<ApiEvent, { type: 'output' }>;

/** One client of `kumiki serve`, through all of its links. */
export class Session {
  readonly instance = randomUUID();
  /** Of the commands that change something, so that one which is sent again is not done again. */
  readonly #answers = new Map<number, Promise<unknown>>();
  /** What its jobs printed last. All else that it misses, it can read again. */
  readonly #outputs: { event: Output; output: number }[] = [];
  #outputCharacters = 0;
  #outputCount = 0;
  #link: Link | undefined;
  #expiry: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(
    private readonly caller: Caller,
    private readonly onClosed: () => void,
  ) {
    caller.on((event) => {
      if (event.type === 'output') this.#keepAndSend(event);
      else this.#link?.emit({ event });
    });
  }

  /** The client may know that its last link is dead before the server does. */
  attach(link: Link, lastOutput: number): void {
    this.#detach();
    this.#link = link;
    link.answer('call', callSchema, (call) => this.#call(call));
    link.answer('received', receivedSchema, ({ id }) => void this.#answers.delete(id));
    link.answer('bye', noParams, () => this.close());
    for (const kept of this.#outputs) if (kept.output > lastOutput) link.emit(kept);
    void link.ended.then(() => {
      if (this.#link !== link || this.#closed) return;
      this.#detach();
      this.#expiry = setTimeout(() => void this.close().catch(warn), KEPT_MS).unref();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.onClosed();
    await this.caller.close();
  }

  /** A client that comes back asks for its watches again. */
  #detach(): void {
    clearTimeout(this.#expiry);
    this.#link?.close();
    this.#link = undefined;
    this.caller.watches.endAll().catch(warn);
  }

  #call({ id, name, input }: z.infer<typeof callSchema>): Promise<unknown> {
    const command = name as ApiCommandName;
    const answer = this.#answers.get(id) ?? this.caller.call(command, input as never);
    if (Object.hasOwn(apiCommands, name) && !apiCommands[command].reads) {
      this.#answers.set(id, answer);
    }
    return answer;
  }

  #keepAndSend(event: Output): void {
    const kept = { event, output: ++this.#outputCount };
    this.#outputs.push(kept);
    this.#outputCharacters += event.text.length;
    while (this.#outputCharacters > MOST_OUTPUT_CHARACTERS) {
      this.#outputCharacters -= this.#outputs.shift()?.event.text.length ?? 0;
    }
    this.#link?.emit(kept);
  }
}
