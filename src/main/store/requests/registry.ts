import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { TeamEvent } from '../../../shared/activity';
import { KumikiError } from '../../../shared/errors';
import {
  requestSchema,
  type Request,
  type RequestOf,
  type RequestType,
} from '../../../shared/request';
import { withLock } from '../locks/lock';
import { Journal } from '../journal';
import { KeyedMutex } from '../../lib/concurrency';
import { sha256 } from '../../lib/digest';
import { answered, type Attempt } from './transitions';

/** A line of `requests.jsonl`: a request as it now stands, or an answer that did not count. */
const recordSchema = z.object({
  request: requestSchema.optional(),
  ignored: z.object({ id: z.string(), by: z.string(), why: z.string(), at: z.number() }).optional(),
});
type LogRecord = z.infer<typeof recordSchema>;

export type RequestDraft<Type extends RequestType = RequestType> = Pick<
  RequestOf<Type>,
  'sender' | 'target' | 'taskId' | 'payload'
> & {
  type: Type;
  /** Drafts with the same key are one request, so a sender that crashed finds its own again. */
  key?: string;
};

type Listener = (changed: Request[]) => void;

const idFor = (key: string): string => `req_${sha256(key).slice(0, 12)}`;

/** Every request of a team. Any process may add and answer them. */
export class RequestRegistry {
  readonly #journal: Journal<LogRecord>;
  readonly #requests = new Map<string, Request>();
  readonly #listeners = new Set<Listener>();
  readonly #readings = new KeyedMutex();
  #offset = 0;

  constructor(
    private readonly path: string,
    private readonly events: Journal<TeamEvent>,
  ) {
    this.#journal = new Journal(path, recordSchema);
  }

  /** Oldest first. */
  async list(): Promise<Request[]> {
    await this.#catchUp();
    return [...this.#requests.values()];
  }

  async get(id: string): Promise<Request | undefined> {
    await this.#catchUp();
    return this.#requests.get(id);
  }

  /** The request that a draft with this key made. */
  find(key: string): Promise<Request | undefined> {
    return this.get(idFor(key));
  }

  async watch(listener: Listener): Promise<() => Promise<void>> {
    const stop = await this.#journal.watch(() => {
      // A read that fails here is tried again, and reported, by the next call that needs it.
      this.#catchUp().catch(() => undefined);
    });
    await this.#catchUp();
    this.#listeners.add(listener);
    return async () => {
      this.#listeners.delete(listener);
      await stop();
    };
  }

  create<Type extends RequestType>({ key, ...draft }: RequestDraft<Type>): Promise<Request> {
    const id = idFor(key ?? randomUUID());
    return this.#locked(async () => {
      const known = this.#requests.get(id);
      if (known) return known;
      const request = requestSchema.parse({
        id,
        ...draft,
        createdAt: Date.now(),
        status: 'pending',
      });
      await this.#record({ request });
      return request;
    });
  }

  /** An answer that does not count is logged, changes nothing, and is thrown as the reason. */
  answer(attempt: Attempt): Promise<Request> {
    return this.#locked(async () => {
      const result = answered(this.#requests.get(attempt.id), attempt);
      if (result instanceof KumikiError) {
        const { id, by } = attempt;
        const at = Date.now();
        await this.#record({ ignored: { id, by, why: result.message, at } });
        const text = `Ignored an answer from ${by}. ${result.message}`;
        await this.events.append({ type: 'notice', level: 'warning', text, at });
        throw result;
      }
      await this.#record({ request: result });
      return result;
    });
  }

  /** Takes one of the transitions that Kumiki itself makes. */
  change(id: string, transition: (request: Request) => Request): Promise<void> {
    return this.#locked(async () => {
      const before = this.#requests.get(id);
      const request = before && transition(before);
      if (request !== before) await this.#record({ request });
    });
  }

  #locked<Result>(act: () => Promise<Result>): Promise<Result> {
    return withLock(this.path, async () => {
      await this.#catchUp();
      return act();
    });
  }

  async #record(record: LogRecord): Promise<void> {
    await this.#journal.append(record, { sync: true });
    await this.#catchUp();
  }

  #catchUp(): Promise<void> {
    return this.#readings.take(async () => {
      const { items, offset } = await this.#journal.readFrom(this.#offset);
      this.#offset = offset;
      const changed = items.flatMap(({ request }) => request ?? []);
      for (const request of changed) this.#requests.set(request.id, request);
      if (changed.length > 0) for (const listener of this.#listeners) listener(changed);
    });
  }
}
