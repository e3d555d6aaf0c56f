import { plural } from '../../../shared/format';
import type { LogEntry } from '../../../shared/agent/log';
import { clock, color, indent, lines } from '../text';
import { showInput } from './input';

const MOST_LINES = 12;

function shorten(output: string): string {
  const all = output.trimEnd().split('\n');
  const hidden = all.length - MOST_LINES;
  return lines(...all.slice(0, MOST_LINES), hidden > 0 && `… ${plural(hidden, 'more line')}`);
}

function showEntry(member: string, entry: LogEntry): string {
  const block = (title: string, text: string): string =>
    `${color.dim(clock(entry.at))} ${title}\n${indent(text)}`;
  switch (entry.kind) {
    case 'text':
      return block(color.bold(member), entry.text);
    case 'thinking':
      return block(color.dim(`${member} thinks`), color.dim(entry.text));
    case 'message':
      return block(color.magenta(`from ${entry.from}`), entry.text);
    case 'call':
      return block(color.cyan(entry.tool), shorten(showInput(entry.input ?? {})));
    case 'result':
      return indent((entry.isError ? color.red : color.dim)(shorten(entry.output)), '  │ ');
    case 'note':
      return block(entry.isError ? color.red('problem') : color.yellow('note'), entry.text);
  }
}

/** Calls may run side by side, and a result does not name its call. */
function resultsUnderCalls(entries: LogEntry[]): LogEntry[] {
  const byCall = new Map<string, LogEntry[]>();
  const groups: LogEntry[][] = [];
  for (const entry of entries) {
    const ofCall = entry.kind === 'result' ? byCall.get(entry.callId) : undefined;
    const group = ofCall ?? [];
    group.push(entry);
    if (!ofCall) groups.push(group);
    if (entry.kind === 'call') byCall.set(entry.callId, group);
  }
  return groups.flat();
}

export function showLog(member: string, entries: LogEntry[]): string {
  return resultsUnderCalls(entries)
    .map((entry) => showEntry(member, entry))
    .join('\n');
}
