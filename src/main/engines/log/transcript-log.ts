import { KumikiError } from '../../../shared/errors';
import type { LogEntry, LogPage } from '../../../shared/agent/log';
import { outputTextOf } from '../tools/output';
import { handlingOf } from './stop';
import { isBlank } from '../../lib/text';
import { type TranscriptEntry, type EntryOf, keyOf, openTranscript } from './transcript';

const PAGE = 200;

function replyEntries(reply: EntryOf<'reply'>): LogEntry[] {
  const { at } = reply;
  const shown = reply.content.flatMap((block, index): LogEntry | [] => {
    const id = keyOf(reply, index);
    switch (block.type) {
      case 'text':
        return isBlank(block.text) ? [] : { id, at, kind: 'text', text: block.text };
      case 'thinking':
        return isBlank(block.thinking) ? [] : { id, at, kind: 'thinking', text: block.thinking };
      case 'tool_use':
        return { id, at, kind: 'call', callId: id, tool: block.name, input: block.input };
      default:
        return [];
    }
  });
  const { trouble } = handlingOf(reply);
  return trouble ? [...shown, { id: reply.id, at, kind: 'note', text: `${trouble}.` }] : shown;
}

function logEntriesOf(entry: TranscriptEntry): LogEntry | LogEntry[] {
  const { id, at } = entry;
  switch (entry.type) {
    case 'letter':
      return { ...entry.letter, id, at, kind: 'message' };
    case 'reply':
      return replyEntries(entry);
    case 'start':
    case 'wrote':
      return [];
    case 'result': {
      const { key, content, isError } = entry;
      return { id, at, kind: 'result', callId: key, output: outputTextOf(content), isError };
    }
    case 'compaction':
      if (entry.isFresh) return { id, at, kind: 'note', text: 'A fresh context begins.' };
      return { id, at, kind: 'note', text: 'Compacted the conversation to make room.' };
    case 'halt':
      return { id, at, kind: 'note', text: entry.text, isError: entry.isError };
  }
}

function pageOf({ items, start }: { items: TranscriptEntry[]; start: number }): LogPage {
  return { entries: items.flatMap(logEntriesOf), before: start > 0 ? String(start) : null };
}

/** The end of a member's chat log, or the page before `before`. `limit` counts transcript lines. */
export async function readLog(
  path: string,
  { before, limit = PAGE }: { before?: string; limit?: number } = {},
): Promise<LogPage> {
  if (before !== undefined && !/^\d{1,15}$/.test(before)) {
    throw new KumikiError('invalid', 'That is no place in this log: pass the `before` of a page.');
  }
  const offset = before === undefined ? undefined : Number(before);
  return pageOf(await openTranscript(path).readBefore(offset, limit));
}

/** The last page, and from there on every new entry, once. */
export async function watchLog(
  path: string,
  listener: (entries: LogEntry[]) => void,
): Promise<{ page: LogPage; stop: () => Promise<void> }> {
  const transcript = openTranscript(path);
  const tail = await transcript.readBefore(undefined, PAGE);
  const stop = await transcript.watch((items) => {
    const entries = items.flatMap(logEntriesOf);
    if (entries.length > 0) listener(entries);
  }, tail.end);
  return { page: pageOf(tail), stop };
}
