import { open, type FileHandle } from 'node:fs/promises';
import { unlessMissing } from './errors';

export const NEWLINE = 0x0a;
const FIRST_CHUNK = 64 * 1024;
const MAX_CHUNK = 1024 * 1024;

export interface FileLine {
  bytes: Buffer;
  start: number;
  /** Past its newline, if it has one. */
  end: number;
  /** It is the last, and has no newline: its writer is still at work, or has died. */
  open: boolean;
}

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

/** The lines from `offset` on, a chunk at a time. A missing file has none. */
export async function* linesFrom(path: string, offset: number): AsyncGenerator<FileLine> {
  const file = await unlessMissing(open(path));
  if (!file) return;
  try {
    const { size } = await file.stat();
    let start = offset;
    let parts: Buffer[] = [];
    for (let position = offset; position < size;) {
      const chunk = await readAt(file, position, Math.min(MAX_CHUNK, size - position));
      if (chunk.length === 0) break;
      let from = 0;
      for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, from)) {
        const end = position + at + 1;
        yield { bytes: joined([...parts, chunk.subarray(from, at)]), start, end, open: false };
        [start, from, parts] = [end, at + 1, []];
      }
      if (from < chunk.length) parts.push(chunk.subarray(from));
      position += chunk.length;
    }
    const bytes = joined(parts);
    if (bytes.length > 0) yield { bytes, start, end: start + bytes.length, open: true };
  } finally {
    await file.close();
  }
}

/** The lines that end by `offset`, or by the end of the file, last first. */
export async function* linesBefore(path: string, offset = Infinity): AsyncGenerator<FileLine> {
  const file = await unlessMissing(open(path));
  if (!file) return;
  try {
    let end = Math.min(offset, (await file.stat()).size);
    let parts: Buffer[] = [];
    const lineFrom = (start: number, head: Buffer): FileLine => {
      const bytes = joined([head, ...parts]);
      const open = bytes.at(-1) !== NEWLINE;
      return { bytes: open ? bytes : bytes.subarray(0, -1), start, end, open };
    };
    for (let position = end, length = FIRST_CHUNK; position > 0;) {
      const base = Math.max(0, position - length);
      let chunk = await readAt(file, base, position - base);
      for (;;) {
        // The newline that ends a line belongs to it.
        const searched = parts.length === 0 ? chunk.subarray(0, -1) : chunk;
        const cut = searched.lastIndexOf(NEWLINE) + 1;
        if (cut === 0) break;
        yield lineFrom(base + cut, chunk.subarray(cut));
        [end, parts, chunk] = [base + cut, [], chunk.subarray(0, cut)];
      }
      parts.unshift(chunk);
      [position, length] = [base, Math.min(length * 2, MAX_CHUNK)];
    }
    if (end > 0) yield lineFrom(0, Buffer.alloc(0));
  } finally {
    await file.close();
  }
}

function joined(parts: Buffer[]): Buffer {
  return parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
}

const decoder = new TextDecoder();

/** Undefined for a line that is not whole JSON. */
export function jsonOf(line: FileLine): unknown {
  try {
    return JSON.parse(decoder.decode(line.bytes));
  } catch {
    return undefined;
  }
}
