import type { LogEntry } from '../../../shared/agent/log';
import type { Mail } from '../../../shared/messages/mail';
import { EVERYONE } from '../../../shared/names';
import { requestTitle, type Request } from '../../../shared/request';
import { inputText } from './tool-input';

export type LogEntryOf<Kind extends LogEntry['kind']> = Extract<LogEntry, { kind: Kind }>;

type Delivery = 'sending' | 'queued' | 'delivered' | 'not sent';

export interface ChatMessage {
  kind: 'message';
  id: string;
  at: number;
  from: string;
  to: string;
  text: string;
  type?: string;
  delivery: Delivery;
  /** Why it was not sent. */
  problem?: string;
}

/** One thing that the reader of a log sees. */
export type ChatRow =
  | LogEntryOf<'text' | 'thinking' | 'note'>
  | ChatMessage
  | {
      kind: 'call';
      id: string;
      at: number;
      call: LogEntryOf<'call'>;
      result?: LogEntryOf<'result'>;
    }
  | { kind: 'request'; id: string; at: number; request: Request };

interface RowSources {
  member: string;
  entries: LogEntry[];
  /** The entries reach back to the start of the log. */
  complete: boolean;
  requests: Request[];
  queuedMail: Mail[];
}

function concerns(request: Request, member: string): boolean {
  const parties = [request.sender, request.target, request.escalation?.from];
  return parties.includes(member);
}

/** The text of the call that made a request, where the request's card says all of it. */
function askedText(request: Request): string | undefined {
  if (request.type === 'plan_approval') return request.payload.plan;
  return request.type === 'question' ? request.payload.question : undefined;
}

function sentRow(
  call: LogEntryOf<'call'>,
  result: LogEntryOf<'result'> | undefined,
  { member, queuedMail }: RowSources,
): ChatMessage | undefined {
  const to =
    inputText(call.input, 'type') === 'broadcast'
      ? EVERYONE
      : inputText(call.input, 'to', 'recipient');
  const text = inputText(call.input, 'message', 'content');
  if (call.tool !== 'SendMessage' || to === undefined || text === undefined) return undefined;
  const row = { kind: 'message', id: call.id, at: call.at, from: member, to, text } as const;
  if (!result) return { ...row, delivery: 'sending' };
  if (result.isError) return { ...row, delivery: 'not sent', problem: result.output };
  const isQueued = queuedMail.some(
    (mail) =>
      mail.from === member &&
      mail.text === text &&
      (to === EVERYONE || mail.to === to) &&
      // The same words may have been sent again later.
      Date.parse(mail.timestamp) <= result.at,
  );
  return { ...row, delivery: isQueued ? 'queued' : 'delivered' };
}

function entryRows(sources: RowSources, requests: Request[]): ChatRow[] {
  const results = new Map<string, LogEntryOf<'result'>>();
  for (const entry of sources.entries) {
    if (entry.kind === 'result') results.set(entry.callId, entry);
  }
  const asked = new Set(requests.flatMap((request) => askedText(request) ?? []));
  const requestIds = new Set(requests.map((request) => request.id));

  return sources.entries.flatMap((entry): ChatRow | ChatRow[] => {
    switch (entry.kind) {
      case 'result':
        return [];
      case 'message': {
        const hasCard = entry.type?.endsWith('_request') && requestIds.has(entry.requestId ?? '');
        return hasCard ? [] : { ...entry, to: sources.member, delivery: 'delivered' };
      }
      case 'call': {
        const result = results.get(entry.callId);
        const question = inputText(entry.input, 'plan', 'question');
        const asks = entry.tool === 'SubmitPlan' || entry.tool === 'AskUser';
        if (asks && question !== undefined && asked.has(question)) return [];
        const row = { kind: 'call', id: entry.id, at: entry.at, call: entry, result } as const;
        return sentRow(entry, result, sources) ?? row;
      }
      default:
        return entry.text.trim() === '' ? [] : entry;
    }
  });
}

const requestRow = (request: Request): ChatRow => ({
  kind: 'request',
  id: request.id,
  at: request.createdAt,
  request,
});

/**
 * A log in reading order. Answered requests stand where they were made. Pending ones stand at the
 * end, where they are seen.
 */
export function buildRows(sources: RowSources): ChatRow[] {
  const requests = sources.requests.filter((request) => concerns(request, sources.member));
  const since = sources.complete ? -Infinity : (sources.entries[0]?.at ?? Infinity);
  const answered = requests.filter((it) => it.status !== 'pending' && it.createdAt >= since);
  const pending = requests.filter((it) => it.status === 'pending');

  const rows: ChatRow[] = [];
  for (const row of entryRows(sources, requests)) {
    while (answered[0] && answered[0].createdAt < row.at) {
      rows.push(requestRow(answered[0]));
      answered.shift();
    }
    rows.push(row);
  }
  return rows.concat([...answered, ...pending].map(requestRow));
}

/** The strings in a call's input or a request's payload, as they are shown: without JSON's escapes. */
function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** All that a row says, for search and for copying. */
export function rowText(row: ChatRow): string {
  switch (row.kind) {
    case 'call':
      return [row.call.tool, ...stringsIn(row.call.input), row.result?.output ?? ''].join('\n');
    case 'request': {
      const { request } = row;
      const feedback = request.answer?.feedback ?? '';
      return [requestTitle(request), request.id, ...stringsIn(request.payload), feedback].join(
        '\n',
      );
    }
    case 'message':
      return `${row.from} → ${row.to}\n${row.text}`;
    default:
      return row.text;
  }
}

export function searchPattern(query: string): RegExp | undefined {
  if (query.trim() === '') return undefined;
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu');
}

export interface Match {
  /** Of its row. */
  id: string;
  /** Its place among the row's matches, from 0. */
  nth: number;
}

/** Each match, oldest first. `printed` is what running commands have printed so far, by call. */
export function findMatches(
  rows: ChatRow[],
  pattern: RegExp | undefined,
  printed: Record<string, string>,
): Match[] {
  if (!pattern) return [];
  const every = new RegExp(pattern, 'giu');
  return rows.flatMap((row) => {
    const soFar = row.kind === 'call' && !row.result ? (printed[row.call.callId] ?? '') : '';
    return [...(rowText(row) + soFar).matchAll(every)].map((_, nth) => ({ id: row.id, nth }));
  });
}
