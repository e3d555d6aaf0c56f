import type { TeamEvent } from '../../shared/activity';
import type { Mail } from '../../shared/messages/mail';
import { mailWords } from '../../shared/messages/mail-words';
import { type Request, requestTitle } from '../../shared/request';
import { requestPreview } from '../requests/kinds';

interface Common {
  key: string;
  at: number;
  /** The members that it is about. */
  members: string[];
  /** What search looks in. */
  text: string;
  requestId?: string;
}

export type FeedItem = Common &
  (
    | { kind: 'mail'; mail: Mail }
    | { kind: 'request'; request: Request; step: 'asked' | 'escalated' | 'answered' }
    | { kind: 'event'; event: Exclude<TeamEvent, { type: 'state' }> }
  );

function mailItem(mail: Mail): FeedItem {
  const { text, requestId } = mailWords(mail);
  const at = Date.parse(mail.timestamp) || (mail.deliveredAt ?? 0);
  const key = `mail:${mail.to}:${mail.id}`;
  return { kind: 'mail', key, at, members: [mail.from, mail.to], text, requestId, mail };
}

function requestItems(request: Request): FeedItem[] {
  const { id, sender, target, escalation, answer } = request;
  const members = [sender, target, escalation?.from ?? [], answer?.by ?? []].flat();
  const steps = [
    ['asked', request.createdAt],
    ['escalated', escalation?.at],
    ['answered', answer?.at],
  ] as const;
  const text = `${requestTitle(request)} ${requestPreview(request)} ${answer?.feedback ?? ''}`;
  return steps.flatMap(([step, at]) =>
    at === undefined
      ? []
      : { kind: 'request', key: `${id}:${step}`, at, members, text, requestId: id, request, step },
  );
}

function eventItems(event: TeamEvent, index: number): FeedItem[] {
  const item = { kind: 'event', key: `event:${index}`, at: event.at } as const;
  switch (event.type) {
    case 'state':
      return [];
    case 'run':
      return [{ ...item, event, members: [], text: `The run ${event.phase}.` }];
    case 'task':
      return [{ ...item, event, members: [event.by], text: `#${event.taskId} ${event.text}` }];
    case 'notice':
      return [{ ...item, event, members: event.member ? [event.member] : [], text: event.text }];
  }
}

/** What happened, newest first. The mail that carries a request or its answer is not told twice. */
export function buildFeed(events: TeamEvent[], mail: Mail[], requests: Request[]): FeedItem[] {
  const known = new Set(requests.map((request) => request.id));
  // A message can be both queued and delivered for a moment. The later copy wins.
  const letters = new Map(mail.map(mailItem).map((item) => [item.key, item]));
  return [
    ...events.flatMap(eventItems),
    ...[...letters.values()].filter((item) => !known.has(item.requestId ?? '')),
    ...requests.flatMap(requestItems),
  ]
    .sort((a, b) => a.at - b.at)
    .reverse();
}

export interface FeedFilter {
  kind?: FeedItem['kind'];
  member?: string;
  /** Words, or a request's id. */
  query: string;
}

export function filterFeed(items: FeedItem[], { kind, member, query }: FeedFilter): FeedItem[] {
  const wanted = query.trim().toLowerCase();
  return items.filter(
    (item) =>
      (!kind || item.kind === kind) &&
      (!member || item.members.includes(member)) &&
      `${item.requestId ?? ''} ${item.text}`.toLowerCase().includes(wanted),
  );
}
