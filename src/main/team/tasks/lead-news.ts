import { markLines } from '../../../shared/git/marks';
import { progressOf, type Task } from '../../../shared/task';
import { LEAD, SYSTEM } from '../../../shared/names';
import { encode } from '../../../shared/messages/structured-message';
import type { TeamStore } from '../../store/team-store';
import type { Applied } from './editor';

const NOTE_CHARACTERS = 2000;
const ALL_CHARACTERS = 30_000;

function cut(text: string): string {
  if (text.length <= NOTE_CHARACTERS) return text;
  return `${text.slice(0, NOTE_CHARACTERS)}… (TaskGet has the rest)`;
}

/** A list that stays short however many entries there are. */
function bounded(entries: string[]): string {
  let room = ALL_CHARACTERS;
  const shown = entries.filter((entry) => (room -= entry.length) >= 0);
  const rest = entries.length - shown.length;
  return [...shown, ...(rest > 0 ? [`And ${rest} more: see TaskList.`] : [])]
    .map((entry) => `- ${entry.replaceAll('\n', '\n  ')}`)
    .join('\n');
}

/** For the lead's wake-up: what was completed after `since`, with the notes that `reports` do not hold. */
export function completedNews(tasks: Task[], since: number, reports: string[]): string | undefined {
  const entries = tasks.flatMap((task) => {
    const { completedAt = 0, note, marks, check, landing } = progressOf(task);
    if (task.status !== 'completed' || completedAt <= since) return [];
    const how = !landing ? 'no code changed' : check ? 'the check passed' : 'unchecked';
    const title = `#${task.id} ${task.subject} (${[task.owner ?? [], how].flat().join('; ')})`;
    const isNew = note && !reports.some((text) => text.includes(`#${task.id}: ${note.trim()}`));
    return [title, ...(isNew ? [cut(note)] : []), ...markLines(marks)].join('\n');
  });
  return entries.length > 0
    ? `Completed (a note that came in a report is not repeated):\n${bounded(entries)}`
    : undefined;
}

/** It waits for the lead's next turn. A lead that has made no task has no plan to be told of. */
export async function tellLeadOfEdits(
  store: TeamStore,
  applied: Omit<Applied, 'undo'>[],
): Promise<void> {
  const edits = applied.filter(({ text }) => text);
  const tasks = [...store.tasks.current.values(), ...edits.map(({ task }) => task)];
  if (edits.length === 0 || !tasks.some((task) => progressOf(task).createdBy === LEAD)) return;
  if (!(await store.config.read()).members.some(({ name }) => name === LEAD)) return;
  const entries = edits.map(({ task, text = '', hasNewWords }) => {
    const line = `#${task.id} ${task.subject}: the user ${text}.`;
    return hasNewWords && task.description ? `${line}\n${cut(task.description)}` : line;
  });
  const news = `The user edited the tasks. Their version stands: do not undo it.\n${bounded(entries)}`;
  const text = encode(SYSTEM, { type: 'notice', text: news, quiet: true });
  await store.mail.send(LEAD, { from: SYSTEM, text });
}
