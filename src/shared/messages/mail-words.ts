/** Mail in words: in full for its recipient, and in brief for the feed. */
import type { Letter } from './letter';
import type { Mail } from './mail';
import { fieldsOf, type StructuredMessage } from './structured-message';

type MessageType = StructuredMessage['type'];

/** Those that are empty are left out. */
type Paragraphs = (string | false | undefined)[];

interface Wording<Type extends MessageType> {
  full: (message: StructuredMessage<Type>, from: string) => Paragraphs;
  /** The feed also shows what other programs wrote, so no field can be relied on. */
  brief?: (fields: Partial<Record<keyof StructuredMessage<Type>, unknown>>) => string;
}

const textIn = (...values: unknown[]): string | undefined =>
  values.find((value) => typeof value === 'string');

function say(headline: string, ...details: unknown[]): string {
  const detail = textIn(...details);
  return detail?.trim() ? `${headline}: ${detail}` : `${headline}.`;
}

const verdict = (
  { requestId, approved, feedback }: { requestId: string; approved: boolean; feedback?: string },
  from: string,
): Paragraphs => [`${from} ${approved ? 'approved' : 'rejected'} request ${requestId}.`, feedback];

const WORDINGS: { [Type in MessageType]: Wording<Type> } = {
  task_assignment: {
    full: (message) => {
      const blockers = message.blockers.map(
        ({ id, subject, note }) => `- #${id} ${subject}${note ? `: ${note}` : ''}`,
      );
      return [
        `Task #${message.taskId} is yours: ${message.subject}`,
        message.description,
        blockers.length > 0 &&
          `Your worktree holds the work of the tasks that it builds on:\n${blockers.join('\n')}`,
        ...message.remarks,
      ];
    },
    brief: ({ taskId, subject }) => say(`Assigned task #${textIn(taskId) ?? '?'}`, subject),
  },
  idle_notification: {
    full: ({ idleReason, failureReason = 'it gave no reason.', result, summary }, from) => {
      const headline = {
        available: `${from} is idle.`,
        interrupted: `${from} was interrupted by the user.`,
        failed: `${from} has failed: ${failureReason}`,
      }[idleReason];
      return [headline, result, summary && `Its messages to peers:\n${summary}`];
    },
    brief: ({ idleReason, failureReason, result, summary }) => {
      if (idleReason === 'failed') return say('Failed', failureReason);
      if (idleReason === 'interrupted') return say('Was interrupted');
      return say('Went idle', result, summary);
    },
  },
  teammate_terminated: {
    full: ({ message }) => [message],
    brief: ({ message }) => textIn(message) ?? say('A teammate has shut down'),
  },
  notice: { full: ({ text }) => [text] },
  shutdown_request: {
    full: ({ requestId, reason }, from) => [
      `Shutdown request ${requestId}: ${from} asks you to shut down.`,
      reason,
      'Answer with Respond. If you approve, your work is kept; if you reject, give the reason.',
    ],
    brief: ({ reason }) => say('Asked for a shutdown', reason),
  },
  shutdown_approved: {
    full: ({ requestId }, from) => [`${from} approved shutdown request ${requestId}.`],
    brief: () => say('Agreed to shut down'),
  },
  shutdown_rejected: {
    full: ({ requestId, reason }, from) => [
      `${from} rejected shutdown request ${requestId}.`,
      reason,
    ],
    brief: ({ reason }) => say('Declined to shut down', reason),
  },
  plan_approval_request: {
    full: ({ requestId, planContent }, from) => [
      `Plan approval request ${requestId} from ${from}:`,
      planContent,
      `Answer with Respond: approve, or reject with feedback. ${from} waits until you do.`,
    ],
    brief: ({ planContent }) => say('Submitted a plan', planContent),
  },
  plan_approval_response: {
    full: verdict,
    brief: ({ approved, feedback }) =>
      say(approved === true ? 'Approved the plan' : 'Sent the plan back', feedback),
  },
  permission_response: {
    full: ({ requestId, subtype, error }, from) =>
      verdict({ requestId, approved: subtype === 'success', feedback: error }, from),
    brief: ({ subtype, error }) =>
      subtype === 'success' ? say('Allowed it') : say('Denied it', error),
  },
  question_response: { full: verdict },
  review_response: { full: verdict },
};

export function inFull(message: StructuredMessage, from: string): Paragraphs {
  // The table pairs each type with its own messages, which the compiler cannot follow.
  return (WORDINGS[message.type] as Wording<MessageType>).full(message, from);
}

function inBrief(type: string, fields: Record<string, unknown>): string {
  const brief = Object.hasOwn(WORDINGS, type) && WORDINGS[type as MessageType].brief;
  if (brief) return brief(fields);
  // Only Claude Code sends this one.
  if (type === 'permission_request') {
    return say(`Asked to use ${textIn(fields.tool_name) ?? 'a tool'}`, fields.description);
  }
  const name = type.replaceAll('_', ' ');
  return say(name.charAt(0).toUpperCase() + name.slice(1), fields.message, fields.text);
}

export function mailWords(
  mail: Pick<Mail, 'text' | 'plain'>,
): Pick<Letter, 'text' | 'type' | 'requestId'> {
  const fields = fieldsOf(mail);
  if (typeof fields?.type !== 'string') return { text: mail.text };
  const { type, requestId } = fields;
  return { text: inBrief(type, fields), type, requestId: textIn(requestId) };
}
