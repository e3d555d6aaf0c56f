import type { TaskEdit } from '../../../shared/contract/tasks';
import { KumikiError } from '../../../shared/errors';
import { LIMITS } from '../../../shared/limits';
import { sameName, USER, LEAD, teammateNameSchema } from '../../../shared/names';
import { progressOf, withProgress, type Task } from '../../../shared/task';
import type { TaskBatch } from '../../store/tasks/batch';
import { released } from './attempt';
import type { TeamConfig } from '../../../shared/team';
import { isReworded, wordingOf } from './rewording';

type Op<Name extends TaskEdit['op']> = Extract<TaskEdit, { op: Name }>;
type TaskUpdate = Omit<Op<'update'>, 'op' | 'id'>;

export interface EditRules {
  /** Kumiki runs the team, so it keeps notes, reviews and progress with each task. */
  runByKumiki: boolean;
  members: string[];
  /** Absent when the user edits. */
  agent?: { name: string; formerMembers: string[] };
}

export const agentRules = ({ members, formerMembers }: TeamConfig, name: string): EditRules => ({
  runByKumiki: true,
  members: members.map((one) => one.name),
  agent: { name, formerMembers: formerMembers.map((one) => one.name) },
});

export interface Applied {
  /** As the edit left it, or as it was if the edit deleted it. */
  task: Task;
  /** For the task's history. Absent if nothing changed. */
  text?: string;
  /** It is new, or its subject or description changed. */
  hasNewWords?: boolean;
  undo: TaskEdit[];
}

const isRef = (target: string): boolean => /^\D/.test(target);

/** Turns the user's edits into changes of a batch, each with its words and its undo. */
export class Editor {
  readonly #refs = new Map<string, string>();
  /** For each new task, the `ref`s of its blockers that had not been made yet. */
  readonly #laterBlockers = new Map<string, string[]>();

  constructor(
    private readonly batch: TaskBatch,
    private readonly rules: EditRules,
  ) {}

  applyAll(edits: TaskEdit[]): Applied[] {
    const applied = edits.map((edit) => this.#apply(edit));
    for (const [id, refs] of this.#laterBlockers) {
      const task = this.batch.get(id);
      const blockedBy = [...task.blockedBy, ...refs.map((ref) => this.#idOf(ref))];
      this.batch.put({ ...task, blockedBy });
    }
    return applied;
  }

  #apply(edit: TaskEdit): Applied {
    switch (edit.op) {
      case 'create':
        return this.#create(edit);
      case 'update':
        return this.#update(edit);
      case 'link':
      case 'unlink':
        return this.#edge(edit);
      case 'delete':
        return this.#delete(this.#idOf(edit.id));
      case 'restore':
        return this.#restore(edit.task);
    }
  }

  #idOf(target: string): string {
    return this.#refs.get(target) ?? target;
  }

  #create({ op, ref, owner, blockedBy = [], ...fields }: Op<'create'>): Applied {
    const targets = blockedBy.map((target) => this.#idOf(target));
    const later = targets.filter(isRef);
    const task = this.batch.create(
      {
        ...fields,
        owner: ownerNamed(owner, this.rules),
        blockedBy: targets.filter((id) => !isRef(id)),
      },
      this.rules.runByKumiki ? { createdBy: USER } : undefined,
    );
    if (ref !== undefined) this.#refs.set(ref, task.id);
    if (later.length > 0) this.#laterBlockers.set(task.id, later);
    return { task, text: 'added it', hasNewWords: true, undo: [{ op: 'delete', id: task.id }] };
  }

  #edge({ op, ...ends }: Op<'link' | 'unlink'>): Applied {
    const [id, after] = [this.#idOf(ends.id), this.#idOf(ends.after)];
    const old = this.batch.get(id);
    if (old.blockedBy.includes(after) === (op === 'link')) return { task: old, undo: [] };
    const others = old.blockedBy.filter((blocker) => blocker !== after);
    const task = { ...old, blockedBy: op === 'link' ? [...others, after] : others };
    this.batch.put(task);
    if (op === 'link') {
      return { task, text: `made it wait for #${after}`, undo: [{ op: 'unlink', id, after }] };
    }
    const undo: TaskEdit[] = this.batch.all.has(after) ? [{ op: 'link', id, after }] : [];
    return { task, text: `removed the blocker #${after}`, undo };
  }

  #delete(id: string): Applied {
    const task = this.batch.get(id);
    this.batch.delete(id);
    return { task, text: 'deleted it', undo: bringBack(task) };
  }

  #restore(stored: Task): Applied {
    const blockedBy = stored.blockedBy.filter((id) => this.batch.all.has(id));
    // Its owner has let go of it since.
    const wasRunning = this.rules.runByKumiki && stored.status === 'in_progress';
    // With no assignment, a teammate that has begun it again hears that it is no longer its own.
    const kept = progressOf(stored).assignment
      ? withProgress(stored, { assignment: undefined })
      : stored;
    const task = { ...(wasRunning ? released(stored, stored.owner) : kept), blockedBy };
    this.batch.restore(task);
    return { task, text: 'restored it', undo: [{ op: 'delete', id: task.id }] };
  }

  #update(edit: Op<'update'>): Applied {
    const old = this.batch.get(this.#idOf(edit.id));
    const task = updated(old, edit, this.rules);
    const [before, after] = [fieldsOf(old), fieldsOf(task)];
    const changed = FIELDS.filter((field) => before[field] !== after[field]);
    const reset = task.status !== old.status;
    if (changed.length === 0 && !reset) return { task: old, undo: [] };
    this.batch.put(task);

    const { id } = old;
    if (reset && old.status === 'completed') {
      return { task, text: 'reopened it', undo: [{ op: 'delete', id }, ...bringBack(old)] };
    }
    const back = Object.fromEntries(changed.map((field) => [field, before[field]]));
    const words = changed.map((field) => (field === 'activeForm' ? 'running label' : field));
    const text = reset ? handOverText(old, task) : `changed its ${words.join(', ')}`;
    const hasNewWords = changed.includes('subject') || changed.includes('description');
    return { task, text, hasNewWords, undo: [{ op: 'update', id, ...back }] };
  }
}

/** For the history of a task that an edit has taken from the one who was at work on it. */
export function handOverText(old: Task, { owner }: Task): string {
  return owner && owner !== old.owner ? `reassigned it to ${owner}` : 'released it';
}

/** An owner need not be a member yet. If it is one, it gets that member's spelling. */
export function ownerNamed(name: string | null | undefined, rules: EditRules): string | undefined {
  const given = name?.trim().normalize();
  if (!given) return undefined;
  const owner = rules.members.find((member) => sameName(member, given)) ?? given;
  const problem = ownerProblem(owner, rules);
  if (problem !== undefined) throw new KumikiError('invalid', problem);
  return owner;
}

/** The user may name anyone, such as a script. An agent names only one who could be a teammate. */
function ownerProblem(owner: string, { agent }: EditRules): string | undefined {
  if (!agent) {
    return owner.length > LIMITS.name
      ? `An owner's name holds at most ${LIMITS.name} characters.`
      : undefined;
  }
  if (sameName(owner, LEAD)) return 'The lead takes no tasks: name a teammate.';
  if (agent.formerMembers.some((former) => sameName(former, owner))) {
    return `${owner} has stopped: name another teammate.`;
  }
  return teammateNameSchema.safeParse(owner).error?.issues[0]?.message;
}

/** The task after an update, whoever makes it. */
export function updated(old: Task, update: TaskUpdate, rules: EditRules): Task {
  const { agent } = rules;
  let task = withFields(old, update, rules);
  const { wording } = progressOf(old);
  if (agent && old.owner === agent.name && wording && !isReworded(old)) {
    // Its own words are no news to it.
    task = withProgress(task, { wording: { ...wording, digest: wordingOf(task) } });
  }
  // A running task that gets another owner starts again.
  const handedOver = rules.runByKumiki && old.status === 'in_progress' && task.owner !== old.owner;
  if (old.status !== 'pending' && (update.status === 'pending' || handedOver)) {
    const owner = update.owner === undefined ? undefined : task.owner;
    task = rules.runByKumiki ? released(task, owner) : { ...task, status: 'pending', owner };
  }
  // Like a new task, it waits for the rest of what the lead has to say.
  const isHeld = agent?.name === LEAD && task.status === 'pending';
  return isHeld ? withProgress(task, { held: true }) : task;
}

function withFields(old: Task, update: TaskUpdate, rules: EditRules): Task {
  const { subject = old.subject, description = old.description, note, review } = update;
  const task = { ...old, subject, description };
  if (update.activeForm !== undefined) task.activeForm = update.activeForm ?? undefined;
  if (update.owner !== undefined) task.owner = ownerNamed(update.owner, rules);
  if (note === undefined && review === undefined) return task;
  if (!rules.runByKumiki) {
    const message = 'Claude Code knows no notes or reviews: put it in the description instead.';
    throw new KumikiError('refused', message);
  }
  return withProgress(task, {
    ...(note !== undefined && { note: note || undefined }),
    ...(review !== undefined && { review: review || undefined }),
  });
}

const FIELDS = ['subject', 'description', 'activeForm', 'owner', 'note', 'review'] as const;

/** The values with which an update would set the task's fields. */
function fieldsOf(task: Task): Required<Pick<Op<'update'>, (typeof FIELDS)[number]>> {
  const { subject, description, activeForm = null, owner = null } = task;
  const { note = null, review = false } = progressOf(task);
  return { subject, description, activeForm, owner, note, review };
}

function bringBack(task: Task): TaskEdit[] {
  const links = task.blocks.map((id): TaskEdit => ({ op: 'link', id, after: task.id }));
  return [{ op: 'restore', task }, ...links];
}
