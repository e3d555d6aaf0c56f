import type { Letter } from '../../../shared/letter';
import type { Mail } from '../../../shared/mail';
import { paragraphs } from '../../lib/text';
import { contentOf, type Message, type MessageOf } from './messages';

function assignment(message: MessageOf<'task_assignment'>): string {
  const blockers = message.blockers.map(
    ({ id, subject, note }) => `- #${id} ${subject}${note ? `: ${note}` : ''}`,
  );
  return paragraphs(
    `Task #${message.taskId} is yours: ${message.subject}`,
    message.description,
    blockers.length > 0 &&
      `Your worktree holds the work of the tasks that it builds on:\n${blockers.join('\n')}`,
    ...message.remarks,
  );
}

function idle(from: string, message: MessageOf<'idle_notification'>): string {
  const headline = {
    available: `${from} is idle.`,
    interrupted: `${from} was interrupted by the user.`,
    failed: `${from} has failed: ${message.failureReason ?? 'it gave no reason.'}`,
  }[message.idleReason];
  return paragraphs(
    headline,
    message.result,
    message.summary && `Its messages to peers:\n${message.summary}`,
  );
}

/** A structured message as a model or a person reads it. */
function wordsOf(from: string, message: Message): string {
  switch (message.type) {
    case 'task_assignment':
      return assignment(message);
    case 'idle_notification':
      return idle(from, message);
    case 'teammate_terminated':
      return message.message;
    case 'notice':
      return message.text;
    case 'shutdown_request':
      return paragraphs(
        `Shutdown request ${message.requestId}: ${from} asks you to shut down.`,
        message.reason,
        'Answer with Respond. If you approve, your work is kept; if you reject, give the reason.',
      );
    case 'shutdown_approved':
      return `${from} approved shutdown request ${message.requestId}.`;
    case 'shutdown_rejected':
      return paragraphs(`${from} rejected shutdown request ${message.requestId}.`, message.reason);
    case 'plan_approval_request':
      return paragraphs(
        `Plan approval request ${message.requestId} from ${from}:`,
        message.planContent,
        `Answer with Respond: approve, or reject with feedback. ${from} waits until you do.`,
      );
    case 'permission_response':
      return paragraphs(
        `${from} ${message.subtype === 'success' ? 'approved' : 'rejected'} request ${message.requestId}.`,
        message.error,
      );
    case 'plan_approval_response':
    case 'question_response':
    case 'review_response':
      return paragraphs(
        `${from} ${message.approved ? 'approved' : 'rejected'} request ${message.requestId}.`,
        message.feedback,
      );
  }
}

export function letterOf(mail: Mail): Letter {
  const { id, from } = mail;
  const content = contentOf(mail);
  if (content.kind !== 'message') return { id, from, text: mail.text };
  const { message } = content;
  return {
    id,
    from,
    text: wordsOf(from, message),
    type: message.type,
    requestId: 'requestId' in message ? message.requestId : undefined,
    taskId: 'taskId' in message ? message.taskId : undefined,
  };
}
