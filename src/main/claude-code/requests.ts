import { z } from 'zod';
import type { Request } from '../../shared/request';
import { jsonIn } from '../lib/json';
import { lenient, text } from './config';
import { mayConcernRequest, sentAt, type KnownMail } from './mail';

const messageSchema = z.object({
  type: z.string(),
  requestId: text,
  request_id: text,
  reason: text,
  planContent: text,
  approved: lenient(z.boolean()),
  feedback: text,
  tool_name: text,
  description: text,
  input: z.unknown().optional(),
  subtype: text,
  error: text,
  idleReason: text,
  failureReason: text,
});
type Message = z.infer<typeof messageSchema>;

export const structuredOf = ({ text }: KnownMail): Message | undefined =>
  text.startsWith('{') ? messageSchema.safeParse(jsonIn(text)).data : undefined;

function requestIn(mail: KnownMail, message: Message, id: string): Request | undefined {
  const envelope = {
    id,
    sender: mail.from,
    target: mail.to,
    createdAt: sentAt(mail),
    status: 'pending',
  } as const;
  switch (message.type) {
    case 'shutdown_request':
      return { ...envelope, type: 'shutdown', payload: { name: mail.to, reason: message.reason } };
    case 'plan_approval_request':
      return { ...envelope, type: 'plan_approval', payload: { plan: message.planContent ?? '' } };
    case 'permission_request': {
      const { tool_name: tool = 'a tool', input, description: reason = '' } = message;
      return { ...envelope, type: 'permission', payload: { tool, input, reason, rules: [] } };
    }
    default:
      return undefined;
  }
}

interface Verdict {
  type: Request['type'];
  approve: boolean;
  feedback?: string;
}

function verdictIn(message: Message): Verdict | undefined {
  switch (message.type) {
    case 'shutdown_approved':
    case 'shutdown_rejected':
      return {
        type: 'shutdown',
        approve: message.type === 'shutdown_approved',
        feedback: message.reason,
      };
    case 'plan_approval_response':
      return {
        type: 'plan_approval',
        approve: message.approved === true,
        feedback: message.feedback,
      };
    case 'permission_response':
      return {
        type: 'permission',
        approve: message.subtype === 'success',
        feedback: message.error,
      };
    default:
      return undefined;
  }
}

function settle(
  request: Request | undefined,
  { type, ...verdict }: Verdict,
  mail: KnownMail,
): void {
  if (request?.type !== type || request.status !== 'pending') return;
  request.status = verdict.approve ? 'approved' : 'rejected';
  request.answer = { ...verdict, by: mail.from, at: sentAt(mail) };
}

/** The requests in a team's mail, oldest first. `activeAt` is a member's last sign of work. */
export function requestsIn(all: KnownMail[], activeAt: (member: string) => number): Request[] {
  const requests = new Map<string, Request>();
  const delivered = new Map<string, number>();
  const messages = all
    .filter(({ text }) => mayConcernRequest(text))
    .map((mail) => {
      const message = structuredOf(mail);
      return { mail, message, id: message?.requestId ?? message?.request_id ?? '' };
    });

  // Requests first: a transcript may show one only after its answer.
  for (const { mail, message, id } of messages) {
    const request = message && id && !requests.has(id) && requestIn(mail, message, id);
    if (!request) continue;
    requests.set(id, request);
    if (!mail.inInbox) delivered.set(id, request.createdAt);
  }
  for (const { mail, message, id } of messages) {
    const verdict = message && verdictIn(message);
    if (verdict) settle(requests.get(id), verdict, mail);
  }
  // Newer versions put a plan's approval into the transcript in words, without its id.
  for (const mail of all.filter(({ text }) => text.startsWith('[Plan Approved]'))) {
    const plans = [...requests.values()].filter(
      ({ type, sender }) => type === 'plan_approval' && sender === mail.to,
    );
    const sent = plans.findLast(({ createdAt }) => createdAt <= sentAt(mail));
    settle(sent ?? plans[0], { type: 'plan_approval', approve: true }, mail);
  }

  // No transcript holds the answer to a permission request. If its sender has gone on, it was
  // answered while nobody was looking, and how is unknown.
  return [...requests.values()].filter(
    ({ id, type, status, sender }) =>
      type !== 'permission' ||
      status !== 'pending' ||
      activeAt(sender) <= (delivered.get(id) ?? Infinity),
  );
}
