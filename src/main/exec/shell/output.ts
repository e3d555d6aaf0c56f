import { randomBytes } from 'node:crypto';
import { constants, createWriteStream, type WriteStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { stripVTControlCharacters } from 'node:util';
import type { MaskedStream } from '../environment/mask';

/** Of long output the model sees the start, and more of the end, where failures are. */
const HEAD = 8_000;
const TAIL = 20_000;
/** A command that prints without end must not fill the disk. */
const MAX_SAVED = 20_000_000;

const printable = (text: string): string => stripVTControlCharacters(text).replaceAll('\0', '');

/** Collects a command's output. What is too long for the model goes to a file that it can read. */
export class Output {
  #head = '';
  #tail = '';
  #length = 0;
  #file?: WriteStream;

  constructor(
    private readonly folder: string,
    private readonly masked: MaskedStream,
    private readonly onOutput: (text: string) => void,
  ) {}

  add(raw: string): void {
    this.#keep(this.masked.add(printable(raw)));
  }

  #keep(text: string): void {
    if (text === '') return;
    const before = this.#length;
    this.#length += text.length;
    if (!this.#file && this.#length > HEAD + TAIL) {
      const path = join(this.folder, `bash-${randomBytes(4).toString('hex')}.txt`);
      // `text()` finds out whether it was saved.
      this.#file = createWriteStream(path).on('error', () => undefined);
      this.#file.write(this.#head + this.#tail);
    }
    if (before < MAX_SAVED) {
      this.#file?.write(text);
      this.onOutput(text);
    }
    const room = HEAD - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-TAIL);
  }

  async text(): Promise<string> {
    this.#keep(this.masked.end());
    if (!this.#file) return this.#head + this.#tail;
    const amount = this.#length > MAX_SAVED ? 'The first 20 MB are' : 'All of the output is';
    const where = await finished(this.#file.end()).then(
      () => `${amount} in ${String(this.#file?.path)}: use grep, or read with view_range.`,
      () => 'They could not be saved.',
    );
    const cut = this.#length - HEAD - TAIL;
    return `${this.#head.toWellFormed()}\n[… ${cut} characters cut. ${where}]\n${this.#tail.toWellFormed()}`;
  }
}

/** What a log has gained since `offset`, or the end of that. Commands can write where it lies. */
export async function readLogFrom(
  path: string,
  offset: number,
): Promise<{ text: string; offset: number }> {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const file = await open(path, flags).catch(() => undefined);
  if (!file) return { text: '', offset };
  try {
    const { size } = await file.stat();
    const start = Math.max(Math.min(offset, size), size - TAIL);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(size - start), { position: start });
    const text = printable(buffer.toString('utf8', 0, bytesRead));
    if (start <= offset) return { text, offset: size };
    // The first word may be the end of a secret, which is masked only when whole.
    const cut = `[… ${start - offset} bytes cut. All of it is in ${path}.]\n`;
    return { text: cut + text.replace(/^\S{1,2000}/, ''), offset: size };
  } finally {
    await file.close();
  }
}
