import { KumikiError } from '../../../shared/errors';
import { progressOf, type Task } from '../../../shared/task';
import { sha256 } from '../../lib/digest';
import { paragraphs } from '../../lib/text';

// A teammate works from the words that it was sent. The task records which those were, so a change
// is noticed whoever made it, also between two runs.

const digest = (...parts: unknown[]): string => sha256(JSON.stringify(parts)).slice(0, 16);

export const wordingOf = (task: Task): string => digest(task.subject, task.description);

export const isReworded = (task: Task): boolean =>
  progressOf(task).wording?.digest !== wordingOf(task);

/** The message for a reworded task's owner. Its id is the same each time, until it is recorded. */
export function rewordingOf(task: Task): { mail: string; text: string } {
  const { assignment, wording } = progressOf(task);
  return {
    mail: `reworded:${digest(assignment, wording, wordingOf(task))}`,
    text: paragraphs(
      `Your task #${task.id} was changed. It now reads: ${task.subject}`,
      task.description,
    ),
  };
}

/** Its owner has yet to read the task as it is now. */
export function isUnread(task: Task, hasSeen: (mail: string) => boolean): boolean {
  const mail = progressOf(task).wording?.mail;
  return isReworded(task) || (mail !== undefined && !hasSeen(mail));
}

export const rewordedMeanwhile = (id: string): KumikiError =>
  new KumikiError(
    'refused',
    `#${id} is not completed, as it was reworded meanwhile. Read its new text, see that your work does that, and complete it again.`,
  );
