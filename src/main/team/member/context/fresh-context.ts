/** A teammate starts a task without the history of earlier ones, which it would pay for in each request. */
import { randomUUID } from 'node:crypto';
import type { Graph } from '../../../../shared/graph';
import type { Letter } from '../../../../shared/messages/letter';
import { SYSTEM } from '../../../../shared/names';
import type { Request } from '../../../../shared/request';
import { cutMiddle, paragraphs } from '../../../lib/text';
import type { MemberLog } from '../../../store/member-log';
import { userAnswers } from '../../requests/user-answers';

/** Of the log's lines. Below it, reading the same files again would cost more than keeping them. */
const LITTLE_HISTORY_BYTES = 12_000;
const CARRIED_CHARACTERS = 8000;

const EARLIER = 'earlier';
const FRESH =
  'You have done earlier tasks since your prompt. Their history is left out, so read a file before you change it. Your shell is new, and in your worktree.';
const OF_EARLIER = `Messages of type "${EARLIER}" are from that time. The user’s messages and answers still hold where they were meant to last; what they asked for or allowed once is done. A member’s you had not answered: do so only if it asked for something.`;

/** Whether `next`, which it has not begun, needs none of what the log holds. */
export function isDueFreshContext(log: MemberLog, tasks: Graph, next: string): boolean {
  const last = log.lastTaskId;
  if (last === undefined || log.owesReply || log.size <= LITTLE_HISTORY_BYTES) return false;
  // One that was put aside comes back with its work.
  const isOver = (tasks.get(last)?.status ?? 'completed') === 'completed';
  return isOver && !tasks.get(next)?.blockedBy.includes(last);
}

/** What a fresh context begins with. `requests` are those that the member has made. */
export function carriedLetters(log: MemberLog, requests: Request[]): Letter[] {
  const prompt = log.lastLetter('prompt');
  const answers = userAnswers(requests);
  const answered = answers ? [{ id: randomUUID(), from: SYSTEM, text: answers }] : [];
  const earlier = [...log.fromUser, ...answered, ...log.unanswered].map((letter) => ({
    ...letter,
    type: EARLIER,
    text: cutMiddle(letter.text, CARRIED_CHARACTERS, 'Cut here.'),
  }));
  const text = paragraphs(FRESH, earlier.length > 0 && OF_EARLIER);
  const notice = { id: randomUUID(), from: SYSTEM, type: 'notice', text };
  return [...(prompt ? [prompt] : []), notice, ...earlier];
}
