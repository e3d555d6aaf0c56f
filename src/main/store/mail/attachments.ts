import { randomBytes } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { type AttachmentLink, sizeProblem } from '../../../shared/messages/attachments';
import { namesIn, statOf, writeText } from '../files';

export interface Attachment extends AttachmentLink {
  path: string;
  bytes: Buffer;
}

/** Their folder, in a team's. */
export const ATTACHMENTS = 'attachments';

/** In characters, of which a file's name holds 255 bytes. The end is kept, for its extension. */
const NAME_LENGTH = 55;

/** One that is safe as a file's name, and as the text of a link. */
const safeName = (name: string): string =>
  Array.from(name.replace(/[\p{C}/\\[\]<>`]|^\.+/gu, '_').replaceAll('.tmp.', '_tmp.'))
    .slice(-NAME_LENGTH)
    .join('')
    .trim() || 'file';

/** Attached files, each as `ID/NAME`. They lie outside every worktree, and never change. */
export class Attachments {
  constructor(readonly dir: string) {}

  async add(
    given: string,
    bytes: Buffer,
    id = randomBytes(8).toString('hex'),
  ): Promise<AttachmentLink> {
    const name = safeName(given);
    const problem = sizeProblem(name, bytes.length);
    if (problem) throw new KumikiError('invalid', problem);
    await writeText(join(this.dir, id, name), bytes);
    return { id, name };
  }

  async find(id: string): Promise<Attachment | undefined> {
    const name = (await namesIn(join(this.dir, id))).find((one) => !/^\.|\.tmp\./.test(one));
    if (name === undefined) return undefined;
    const path = join(this.dir, id, name);
    return { id, name, path, bytes: await readFile(path) };
  }

  async get(id: string): Promise<Attachment> {
    const found = await this.find(id);
    if (found) return found;
    throw new KumikiError('not_found', `The attachment ${id} is gone: attach the file again.`);
  }

  /** Those that it does not have itself. */
  async copyFrom(other: Attachments, ids: string[]): Promise<void> {
    for (const id of ids) {
      if (await this.find(id)) continue;
      const { name, bytes } = await other.get(id);
      await this.add(name, bytes, id);
    }
  }

  async remove(ids: string[]): Promise<void> {
    for (const id of ids) await rm(join(this.dir, id), { recursive: true, force: true });
  }

  async removeOlderThan(time: number): Promise<void> {
    for (const id of await namesIn(this.dir)) {
      if (((await statOf(join(this.dir, id)))?.mtimeMs ?? time) < time) await this.remove([id]);
    }
  }
}
