import type { TaskEdit } from '../../../shared/contract/tasks';
import { plural } from '../../../shared/format';
import { progressOf } from '../../../shared/task';
import { callApi } from '../../state/bridge';
import { closeSide, useLayout } from '../../state/layout';
import { useTeam } from '../../state/team';
import type { Point } from '../layout/geometry';
import { edgeId } from '../layout/shape';
import { approve } from './approve';
import { board, boardState, NOTHING, setBoard, type NewTask, type TextDraft } from './board';
import { draftOf, dropDraft, NEW, setDraft, type TextField } from './drafts';
import { select } from './selection';
import { announce, inTurn, perform, pinCards, remember } from './steps';

/** `id` comes after `after`. */
export interface BlockerLink {
  id: string;
  after: string;
}

type Changes = Omit<Extract<TaskEdit, { op: 'update' }>, 'op' | 'id'>;

const named = (ids: readonly string[]): string =>
  ids.length === 1 ? `#${ids.join()}` : plural(ids.length, 'task');

export function startTask(newTask: NewTask = {}): void {
  setBoard({ newTask, renaming: undefined });
}

export function cancelTask(): void {
  dropDraft(NEW, 'subject');
  setBoard({ newTask: undefined });
}

/** Stores the task that is being typed. Its card appears at `shownAt`, where it was typed. */
export async function finishTask(shownAt?: Point): Promise<void> {
  const origin = board();
  const { newTask } = boardState();
  const subject = draftOf(NEW, 'subject')?.text.trim();
  cancelTask();
  if (!newTask || !subject) return;

  const edits: TaskEdit[] = [{ op: 'create', ref: NEW, subject, blockedBy: newTask.after }];
  if (newTask.before !== undefined) edits.push({ op: 'link', id: newTask.before, after: NEW });
  const id = await inTurn(async (target) => {
    if (!(await approve('Add this blocker', edits))) return undefined;
    target.store.setState({ creating: true });
    try {
      const { tasks, undo } = await callApi('task.edit', { team: target.team, edits });
      const [task] = tasks;
      if (!task) return undefined;
      if (shownAt) target.layout.reserve(task.id, shownAt);
      const places = newTask.place && target.layout.snapshot().set(task.id, newTask.place);
      const pinned = places && (await pinCards(target, places));
      remember(target, { label: `Add #${task.id}`, edits: undo, pinned });
      return task.id;
    } finally {
      target.store.setState({ creating: false });
    }
  });
  if (board() !== origin || boardState().newTask) return;
  // A title that was not stored is offered again for the next new task.
  if (id === undefined) setDraft(NEW, 'subject', subject, '');
  else select(id);
}

export async function change(label: string, ids: string[], changes: Changes): Promise<boolean> {
  const edits = ids.map((id): TaskEdit => ({ op: 'update', id, ...changes }));
  return (await perform({ label: `${label} ${named(ids)}`, edits })) !== undefined;
}

const SAVE_LABELS: Record<TextField, string> = {
  subject: 'Rename',
  description: 'Change the description of',
  note: 'Change the note of',
};

/** A click on Start both leaves a field and saves all, and must not save it twice. */
const saving = new WeakMap<TextDraft, Promise<void>>();

/** A description or note that is not stored after all stays as a draft. */
export function saveDraft(id: string, field: TextField): Promise<void> {
  const draft = draftOf(id, field);
  if (!draft) return Promise.resolve();
  const saved = saving.get(draft) ?? store(id, field, draft).finally(() => saving.delete(draft));
  saving.set(draft, saved);
  return saved;
}

/**
 * Saves what was typed into one task, or into any. The answer is a task that still has such text:
 * someone else changed it meanwhile, or the user declined the warning.
 */
export async function saveTyped(only?: string): Promise<string | undefined> {
  let unsaved: string | undefined;
  for (const task of useTeam.getState().tasks.values()) {
    const { id, subject, description } = task;
    if (only !== undefined && id !== only) continue;
    const stored = { subject, description, note: progressOf(task).note ?? '' };
    for (const field of ['subject', 'description', 'note'] as const) {
      const draft = draftOf(id, field);
      if (!draft || draft.text === draft.base) continue;
      if ([draft.base, draft.text].includes(stored[field])) await saveDraft(id, field);
      if (draftOf(id, field)) unsaved ??= id;
    }
  }
  return unsaved;
}

async function store(id: string, field: TextField, draft: TextDraft): Promise<void> {
  const target = board();
  const text = field === 'subject' ? draft.text.trim() : draft.text;
  const isNothing = text === draft.base || (field === 'subject' && text === '');
  const value = field === 'note' && text === '' ? null : text;
  const isDone = isNothing || (await change(SAVE_LABELS[field], [id], { [field]: value }));
  // A title has no Cancel of its own, so cancelling the warning gives it up.
  const isGivenUp = field === 'subject' && boardState().cards.has(id);
  // The user may have typed on while it was stored.
  if ((isDone || isGivenUp) && draftOf(id, field) === draft) dropDraft(id, field, target);
}

export async function link({ id, after }: BlockerLink, replacing?: BlockerLink): Promise<void> {
  const edits: TaskEdit[] = [{ op: 'link', id, after }];
  if (replacing) edits.unshift({ op: 'unlink', ...replacing });
  await perform({ label: `Make #${id} wait for #${after}`, edits });
}

export async function unlink({ id, after }: BlockerLink): Promise<void> {
  const label = `Stop #${id} waiting for #${after}`;
  await perform({ label, edits: [{ op: 'unlink', id, after }] });
}

export async function remove(ids: string[], links: BlockerLink[] = []): Promise<void> {
  const doomed = new Set(ids);
  const loose = links.filter(({ id, after }) => !doomed.has(id) && !doomed.has(after));
  if (ids.length + loose.length === 0) return;
  const what = ids.length > 0 ? named(ids) : plural(loose.length, 'edge');
  const edits: TaskEdit[] = [
    ...loose.map((edge): TaskEdit => ({ op: 'unlink', ...edge })),
    ...ids.map((id): TaskEdit => ({ op: 'delete', id })),
  ];
  if (!(await perform({ label: `Delete ${what}`, edits }))) return;
  const { side } = useLayout.getState();
  if (side?.kind === 'task' && doomed.has(side.id)) closeSide();
  setBoard({ selectedEdges: NOTHING });
  announce(`Deleted ${what}`, { undoable: true });
}

export function removeSelection(): Promise<void> {
  const { selected, selectedEdges } = boardState();
  const links = [...useTeam.getState().tasks.values()]
    .flatMap(({ id, blockedBy }) => blockedBy.map((after) => ({ id, after })))
    .filter(({ id, after }) => selectedEdges.has(edgeId(after, id)));
  return remove([...selected], links);
}

/** Pins the graph as it is seen now, after `ids` were moved. */
export async function keepPlaces(ids: string[]): Promise<void> {
  await perform({ label: `Move ${named(ids)}`, pinned: board().layout.snapshot() });
}

export async function tidy(): Promise<void> {
  const { layout } = board();
  if (layout.store.getState().pinned.size === 0) layout.rearrange();
  else await perform({ label: 'Tidy', pinned: new Map() });
}
