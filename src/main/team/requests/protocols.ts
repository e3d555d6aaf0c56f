import type { Answer, Request, RequestOf, RequestType } from '../../../shared/request';
import type { StructuredMessage } from '../../../shared/messages/structured-message';

interface Protocol<Type extends RequestType> {
  /**
   * Its sender waits in a tool call, and gets the answer as that call's result. Otherwise the
   * answer comes as mail.
   */
  awaited: boolean;
  /** The message to an agent that must answer. Without one, only the user can be the target. */
  ask?: (request: RequestOf<Type>) => StructuredMessage;
  /** The message that carries an answer. */
  reply?: (requestId: string, answer: Answer) => StructuredMessage;
  /** The answer in a message, if the message is this protocol's reply. */
  read?: (message: StructuredMessage) => Answer | undefined;
}

const verdictIn = <Type extends RequestType>(
  type: 'question_response' | 'review_response',
): Protocol<Type> => ({
  awaited: true,
  reply: (requestId, { approve, feedback }) => ({ type, requestId, approved: approve, feedback }),
  read: (message) =>
    message.type === type ? { approve: message.approved, feedback: message.feedback } : undefined,
});

const PROTOCOLS: { [Type in RequestType]: Protocol<Type> } = {
  shutdown: {
    awaited: false,
    ask: ({ id, payload }) => ({ type: 'shutdown_request', requestId: id, reason: payload.reason }),
    reply: (requestId, { approve, feedback }) =>
      approve
        ? { type: 'shutdown_approved', requestId }
        : { type: 'shutdown_rejected', requestId, reason: feedback },
    read: (message) => {
      if (message.type === 'shutdown_approved') return { approve: true };
      if (message.type === 'shutdown_rejected') return { approve: false, feedback: message.reason };
      return undefined;
    },
  },
  plan_approval: {
    awaited: true,
    ask: ({ id, payload }) => ({
      type: 'plan_approval_request',
      requestId: id,
      planContent: payload.plan,
    }),
    reply: (requestId, { approve, feedback, permissionMode }) => ({
      type: 'plan_approval_response',
      requestId,
      approved: approve,
      feedback,
      permissionMode,
    }),
    read: (message) =>
      message.type === 'plan_approval_response'
        ? {
            approve: message.approved,
            feedback: message.feedback,
            permissionMode: message.permissionMode,
          }
        : undefined,
  },
  permission: {
    awaited: true,
    reply: (requestId, { approve, feedback }) => ({
      type: 'permission_response',
      requestId,
      subtype: approve ? 'success' : 'error',
      error: approve ? undefined : feedback,
    }),
    read: (message) =>
      message.type === 'permission_response'
        ? { approve: message.subtype === 'success', feedback: message.error }
        : undefined,
  },
  question: verdictIn('question_response'),
  review: verdictIn('review_response'),
  broken_check: { awaited: true },
  budget: { awaited: true },
  account: { awaited: true },
};

export function protocolOf(request: Request): Protocol<RequestType> {
  // The table pairs each type with its own requests, which the compiler cannot follow.
  return PROTOCOLS[request.type] as Protocol<RequestType>;
}

/** The answer that a message carries, and the type of request that it can answer. */
export function answerIn(
  message: StructuredMessage,
): { type: RequestType; answer: Answer } | undefined {
  for (const type of Object.keys(PROTOCOLS) as RequestType[]) {
    const answer = PROTOCOLS[type].read?.(message);
    if (answer) return { type, answer };
  }
  return undefined;
}

/** Fixed ids make a message that is sent again after a crash arrive once. */
export const askMailId = (requestId: string): string => `${requestId}:ask`;
export const replyMailId = (requestId: string): string => `${requestId}:reply`;
