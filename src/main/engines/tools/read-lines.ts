import type { FileHandle } from 'node:fs/promises';
import { KumikiError } from '../../../shared/errors';
import { decode, withoutBom } from './file-text';

/** With its numbers, a page this long is not cut again on its way to the model. */
const PAGE_BYTES = 55_000;
const NEWLINE = 0x0a;

/** Each line from `first` on, of which no more than a page is kept. Returns the number of lines. */
async function* linesFrom(file: FileHandle, first: number): AsyncGenerator<Buffer, number> {
  let number = 1;
  let line = Buffer.alloc(0);
  let isOpen = false;
  const chunks = file.createReadStream({ start: 0, autoClose: false }) as AsyncIterable<Buffer>;
  for await (const chunk of chunks) {
    for (let from = 0; from < chunk.length;) {
      const end = chunk.indexOf(NEWLINE, from);
      isOpen = end < 0;
      const to = isOpen ? chunk.length : end;
      if (number >= first && line.length <= PAGE_BYTES) {
        line = Buffer.concat([line, chunk.subarray(from, to)]);
      }
      from = to + 1;
      if (isOpen || number++ < first) continue;
      yield line;
      line = Buffer.alloc(0);
    }
  }
  if (isOpen && number >= first) yield line;
  return isOpen ? number : number - 1;
}

/** A page of a text file, each line after its number and a tab. A `last` below 1 means the end. */
export async function numberedLines(file: FileHandle, start = 1, last = 0): Promise<string> {
  const first = Math.max(1, start);
  if (last > 0 && last < first) {
    throw new KumikiError('invalid', 'view_range ends before it starts: give [first, last].');
  }
  const page: string[] = [];
  let room = PAGE_BYTES;
  const lines = linesFrom(file, first);
  for (let number = first; last < 1 || number <= last; number++) {
    const { done, value } = await lines.next();
    if (done) {
      return page.length > 0 || value === 0 ? page.join('\n') : `[The file ends at line ${value}.]`;
    }
    const text = decode(value.subarray(0, PAGE_BYTES)).toWellFormed().replace(/\r$/, '');
    const line = `${number}\t${number === 1 ? withoutBom(text) : text}`;
    room -= Buffer.byteLength(line) + 1;
    if (room < 0 && page.length > 0) {
      page.push(`[There is more: read on with view_range [${number}, ${last || -1}].]`);
      break;
    }
    page.push(line);
    if (value.length > PAGE_BYTES) {
      page.push(`[Line ${number} is cut after ${PAGE_BYTES} bytes: use bash for the rest.]`);
    }
  }
  await lines.return(0);
  return page.join('\n');
}
