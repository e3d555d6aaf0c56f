/** A take-back in words, the same in the window and at the command line. */
import type { Affected, Reach } from './contract/take-back';
import { plural } from './format';

export function fateOf({ isDeleted }: Affected): string {
  return isDeleted ? 'deleted' : 'back to pending';
}

/** What happens to the team branch, or with `done` what has. */
export function branchSentences({ affected, replayed, checked }: Reach, done = false): string[] {
  const reverted = affected.filter(({ isReverted }) => isReverted).map(({ id }) => `#${id}`);
  const tasks = plural(replayed.length, 'other task');
  const how = checked > 0 ? 'replayed and checked' : 'replayed';
  const sentences = [
    reverted.length > 0 &&
      `The work of ${reverted.join(', ')} has been merged or pushed, so ${done ? 'it was' : 'it is'} reverted by a new commit.`,
    replayed.length > 0 &&
      (done ? `Still landed: ${tasks}, ${how}.` : `${tasks} will be ${how}, with no model call.`),
    !done && checked > 0 && 'One that then fails the check goes back to pending too.',
  ];
  return sentences.filter((sentence) => sentence !== false);
}
