import { randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { LIMITS } from '../../../shared/limits';
import { mailSchema, type InboxEntry, type Mail } from '../../../shared/messages/mail';
import { fileKey, nameOfKey } from '../../../shared/names';
import { writing, type Damage } from '../errors';
import { readText } from '../files';
import { entryOf, Inboxes } from './inboxes';
import { Journal } from '../journal';
import type { Stop } from '../watch';

interface Outgoing {
  from: string;
  text: string;
  summary?: string;
  plain?: boolean;
  /** A message whose id is already queued in that inbox is not added again. */
  id?: string;
}

/** JSON doubles a text's quotes and newlines, and a structured message adds fields to it. */
const MAX_STRUCTURED = LIMITS.message * 4;

const newId = (): string => `msg_${randomUUID()}`;

function mailIn(items: unknown[], to: string): Mail[] {
  return items.flatMap((item, place) => {
    const entry = entryOf(item);
    return entry ? { ...entry, id: entry.id ?? `unread_${fileKey(to)}_${place}`, to } : [];
  });
}

/** Gives each message that has no id, or another's, one of its own. */
function withIds(items: unknown[]): unknown[] {
  const seen = new Set<string>();
  const next = items.map((item) => {
    const entry = entryOf(item);
    if (!entry) return item;
    if (entry.id === undefined || seen.has(entry.id)) return { ...entry, id: newId() };
    seen.add(entry.id);
    return item;
  });
  return next.some((item, place) => item !== items[place]) ? next : items;
}

/** A team's mail. An inbox holds only what is queued, so its size does not grow with history. */
export class MailStore {
  readonly delivered: Journal<Mail>;
  readonly #inboxes: Inboxes;
  readonly #processLocks: string;

  constructor(teamDir: string) {
    this.#processLocks = join(teamDir, '.locks', 'inboxes');
    this.#inboxes = new Inboxes(join(teamDir, 'inboxes'), this.#processLocks);
    this.delivered = new Journal(join(teamDir, 'delivered.jsonl'), mailSchema);
  }

  get damaged(): Damage[] {
    return this.#inboxes.damaged;
  }

  /** Hears the `fileKey` of an inbox that may have changed. */
  watch(listener: (key: string) => void): Promise<Stop> {
    return this.#inboxes.watch(listener);
  }

  async send(to: string, { id = newId(), ...message }: Outgoing): Promise<Mail> {
    if (message.text.length > (message.plain ? LIMITS.message : MAX_STRUCTURED)) {
      throw new KumikiError('invalid', `A message holds at most ${LIMITS.message} characters.`);
    }
    let entry: InboxEntry | undefined;
    await this.#inboxes.change(fileKey(to), (items) => {
      entry = entryOf(items.find((item) => (item as Partial<InboxEntry> | null)?.id === id));
      if (entry) return items;
      entry = { ...message, timestamp: new Date().toISOString(), read: false, id };
      return [...items, entry];
    });
    return mailSchema.parse({ ...entry, to });
  }

  /** Throws if the inbox of one of these is damaged. */
  requireSound(names: string[]): Promise<void> {
    return this.#inboxes.requireSound(names.map(fileKey));
  }

  /** The unread mail, oldest first. It stays until it is acknowledged. */
  async peek(name: string): Promise<Mail[]> {
    let items = (await this.#inboxes.read(fileKey(name))) ?? [];
    if (withIds(items) !== items) items = await this.#inboxes.change(fileKey(name), withIds);
    return mailIn(items, name).filter((mail) => !mail.read);
  }

  /** For showing only: it writes nothing, so the ids of outside writers' messages do not last. */
  async queued(key: string): Promise<Mail[]> {
    return mailIn((await this.#inboxes.read(key)) ?? [], nameOfKey(key)).filter(
      (mail) => !mail.read,
    );
  }

  inboxKeys(): Promise<string[]> {
    return this.#inboxes.keys();
  }

  /**
   * Moves these, and whatever an outside reader has marked read, to `delivered`. That takes two
   * writes, so a marker first notes where the journal ended. If the marker is there already, a
   * move was cut off, and what that one appended is not appended again.
   */
  async acknowledge(name: string, ids: readonly string[]): Promise<void> {
    if (ids.length === 0) return;
    const key = fileKey(name);
    const marker = join(this.#processLocks, `${key}.moving`);
    const move = async (found: unknown[]): Promise<unknown[]> => {
      const items = withIds(found);
      const moved = await this.#movedSince(marker, key);
      const due = new Set([...ids, ...moved]);
      const leaving = mailIn(items, name).filter((mail) => mail.read || due.has(mail.id));
      if (leaving.length === 0) return items;
      const deliveredAt = Date.now();
      const fresh = leaving.filter((mail) => !moved.has(mail.id));
      await this.delivered.append(
        fresh.map((mail) => ({ ...mail, read: true, deliveredAt })),
        { sync: true },
      );
      const gone = new Set<string | undefined>(leaving.map((mail) => mail.id));
      return items.filter((item) => !gone.has(entryOf(item)?.id));
    };
    await this.#inboxes.change(key, move, () => rm(marker, { force: true }));
  }

  async #movedSince(marker: string, key: string): Promise<Set<string>> {
    const offset = await readText(marker);
    if (offset === undefined) {
      await writing(this.delivered.path, writeFile(marker, String(await this.delivered.size())));
      return new Set();
    }
    const { items } = await this.delivered.readFrom(Number(offset) || 0);
    return new Set(items.filter((mail) => fileKey(mail.to) === key).map((mail) => mail.id));
  }
}
