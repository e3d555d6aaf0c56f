import { KumikiError } from '../../../shared/errors';
import { SYSTEM, USER } from '../../../shared/names';
import type { Answer, Request, RequestType } from '../../../shared/request';

export interface Attempt {
  id: string;
  by: string;
  answer: Answer;
  /** The type of request that the answer is meant for, where its form says so. */
  type?: RequestType;
  /** The tool call that gives the answer. */
  key?: string;
}

/** The request as `attempt` leaves it, or the reason why the answer does not count. */
export function answered(request: Request | undefined, attempt: Attempt): Request | KumikiError {
  const { id, by, answer, type } = attempt;
  if (!request) return new KumikiError('not_found', `There is no request ${id}.`);
  if (type && type !== request.type) {
    return new KumikiError('invalid', `${id} is a ${request.type} request, not a ${type} one.`);
  }
  if (![USER, request.target, request.escalation?.from].includes(by)) {
    return new KumikiError('refused', `${id} is for ${request.target} to answer, not ${by}.`);
  }
  if (request.status !== 'pending') {
    return new KumikiError('refused', `${id} has already been ${request.status}.`);
  }
  return closed(request, by, answer, attempt.key);
}

function closed(request: Request, by: string, answer: Answer, key?: string): Request {
  const status = answer.approve ? 'approved' : 'rejected';
  return { ...request, status, answer: { ...answer, by, key, at: Date.now() } };
}

/** Kumiki closes a request that nobody waits for any more. It can only reject. */
export function withdrawn(request: Request, reason: string): Request {
  if (request.status !== 'pending') return request;
  return { ...closed(request, SYSTEM, { approve: false, feedback: reason }), applied: true };
}

export function escalated(request: Request, reason: string): Request {
  if (request.status !== 'pending' || request.target === USER) return request;
  return { ...request, target: USER, escalation: { from: request.target, reason, at: Date.now() } };
}

export const applied = (request: Request): Request => ({ ...request, applied: true });
