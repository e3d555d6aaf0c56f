import { basename } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import type { LogEntry, LogPage } from '../../../shared/agent/log';
import { statOf } from '../../store/files';
import { linesBefore, linesFrom } from '../../store/lines';
import { chatLineOf, isUnfinished, logEntriesOf, type ChatLine } from './chat-line';

const PAGE = 200;

/** Where each file of a log has been read to. */
export type Offsets = Map<string, number>;

export async function endsOf(paths: string[]): Promise<Offsets> {
  const ends: Offsets = new Map();
  for (const path of paths) {
    for await (const line of linesBefore(path)) {
      ends.set(path, isUnfinished(line) ? line.start : line.end);
      break;
    }
  }
  return ends;
}

/** A page of the log that is spread over `paths`, oldest first. It reads from the end backwards. */
export async function readPage(
  paths: string[],
  { before, limit = PAGE }: { before?: string; limit?: number },
  ends?: Offsets,
): Promise<LogPage> {
  const [, name, offset] = /^(.+):(\d{1,15})$/.exec(before ?? '') ?? [];
  const last =
    before === undefined ? paths.length - 1 : paths.findIndex((path) => basename(path) === name);
  if (before !== undefined && last === -1) {
    throw new KumikiError('invalid', 'That is no place in this log: pass the `before` of a page.');
  }
  const lines: ChatLine[] = [];
  const page = (before: string | null): LogPage => ({
    entries: logEntriesOf(lines.reverse()),
    before,
  });
  for (const path of paths.slice(0, last + 1).reverse()) {
    const end = basename(path) === name ? Number(offset) : ends && (ends.get(path) ?? 0);
    for await (const line of linesBefore(path, end)) {
      if (lines.length >= limit) return page(`${basename(path)}:${line.end}`);
      const chat = chatLineOf(line);
      if (chat) lines.push(chat);
    }
  }
  return page(null);
}

/** What has been added since `offsets`, which it moves on. */
export async function readOn(paths: string[], offsets: Offsets): Promise<LogEntry[]> {
  const lines: ChatLine[] = [];
  for (const path of paths) {
    const offset = offsets.get(path) ?? 0;
    if (((await statOf(path))?.size ?? 0) <= offset) continue;
    for await (const line of linesFrom(path, offset)) {
      if (isUnfinished(line)) break;
      const chat = chatLineOf(line);
      if (chat) lines.push(chat);
      offsets.set(path, line.end);
    }
  }
  return logEntriesOf(lines);
}
