/**
 * The team branch and the tasks cannot change in one step. So what is to happen to the tasks is
 * written first, then the branch moves, then the rest is done. After a crash, the branch says whether
 * the rest is due; doing it twice changes nothing.
 */
import { join } from 'node:path';
import { z } from 'zod';
import { reachSchema } from '../../../../shared/contract/take-back';
import { cycleWith, downstream } from '../../../../shared/graph';
import { checkResultSchema, isTakenOff, landingSchema } from '../../../../shared/task';
import { progressOf, takenBackSchema, taskSchema, withProgress } from '../../../../shared/task';
import type { Progress, Task } from '../../../../shared/task';
import { branchTip, moveBranches } from '../../../git/refs';
import type { Repository } from '../../../git/repository';
import { listWorktrees } from '../../../git/worktree/admin';
import { readJson, writeJson } from '../../../store/files';
import type { TaskBatch } from '../../../store/tasks/batch';
import type { TeamStore } from '../../../store/team-store';
import { released } from '../../tasks/attempt';

const placeSchema = z.object({
  id: z.string(),
  landing: landingSchema,
  check: checkResultSchema.optional(),
});

/** With no `from` the branch is made, and with no `to` deleted. */
const branchMoveSchema = z.object({
  name: z.string(),
  from: z.string().optional(),
  to: z.string().optional(),
});

/** One move of the team branch, and what it does to the tasks. */
const rewriteSchema = z.object({
  before: z.string(),
  after: z.string(),
  branches: z.array(branchMoveSchema),
  /** They stay landed, as other commits. */
  moved: z.array(placeSchema),
  returned: z.array(
    z.object({
      id: z.string(),
      owner: z.string().optional(),
      newBlockers: z.array(z.string()),
      takenBack: takenBackSchema,
      check: checkResultSchema.optional(),
    }),
  ),
  deleted: z.array(z.string()),
  /** As they were before they were taken back, each with the edges that that added. */
  restored: z.array(z.object({ task: taskSchema, newBlockers: z.array(z.string()) })),
});
export type Rewrite = z.infer<typeof rewriteSchema>;

const takeBackSchema = z.object({
  /** Of the order, which may be given again after a crash. */
  key: z.string(),
  taskId: z.string(),
  reach: reachSchema,
  /** The commits that it made. */
  made: z.array(z.string()),
  /** What undoes it, while nothing has landed since. */
  undo: rewriteSchema,
});
export type TakeBack = z.infer<typeof takeBackSchema>;

const journalSchema = z.object({
  /** Those that can be undone, oldest first. */
  past: z.array(takeBackSchema),
  /** `past` is what that list becomes. */
  pending: z.object({ rewrite: rewriteSchema, past: z.array(takeBackSchema) }).optional(),
});
type Stored = z.infer<typeof journalSchema>;

const KEPT = 20;

export class TakeBackJournal {
  readonly #file: string;

  constructor(private readonly store: TeamStore) {
    this.#file = join(store.dir, 'take-backs.json');
  }

  async past(): Promise<TakeBack[]> {
    return (await this.#read()).past;
  }

  /** False, with nothing changed, if `moveBranch` is. The caller holds the team's lease. */
  async commit(
    repo: Repository,
    rewrite: Rewrite,
    next: (past: TakeBack[]) => TakeBack[],
    moveBranch: () => Promise<boolean>,
  ): Promise<boolean> {
    const before = await this.past();
    const pending = { rewrite, past: next(before).slice(-KEPT) };
    await writeJson(this.#file, { past: before, pending });
    const isMoved = await moveBranch();
    await (isMoved ? this.#finish(repo, pending) : this.dropPending());
    return isMoved;
  }

  /** Finishes one that a crash cut short after the branch had moved. */
  async recover(repo: Repository, branch: string): Promise<void> {
    const { pending } = await this.#read();
    if (pending && (await branchTip(repo, branch)) === pending.rewrite.after) {
      await this.#finish(repo, pending);
    }
  }

  /** Forgets one that was cut short before that. Only for the holder of the lease. */
  async dropPending(): Promise<void> {
    const { past, pending } = await this.#read();
    if (pending) await writeJson(this.#file, { past });
  }

  async #read(): Promise<Stored> {
    return (await readJson(this.#file, journalSchema)) ?? { past: [] };
  }

  async #finish(
    repo: Repository,
    { rewrite, past }: NonNullable<Stored['pending']>,
  ): Promise<void> {
    const inUse = new Set((await listWorktrees(repo.root)).map(({ branch }) => branch));
    const free = rewrite.branches.filter(({ name }) => !inUse.has(name));
    await moveBranches(repo.root, free);
    await this.store.tasks.transact((batch) => applyTo(batch, rewrite));
    await writeJson(this.#file, { past });
  }
}

/** What a landing leaves on a task. */
const UNLANDED: Progress = {
  note: undefined,
  commitMessage: undefined,
  begun: undefined,
  keptIn: undefined,
  takenOff: undefined,
  leftovers: undefined,
  stat: undefined,
  check: undefined,
  marks: undefined,
};

function applyTo(batch: TaskBatch, { moved, returned, deleted, restored }: Rewrite): void {
  const edit = (id: string, change: (task: Task) => Task | false): void => {
    const task = batch.all.get(id);
    const next = task && change(task);
    if (next) batch.put(next);
  };
  const link = (id: string, blockers: string[]): void => {
    for (const blocker of blockers) {
      if (!batch.all.has(blocker) || cycleWith(batch.all, id, blocker)) continue;
      edit(id, (task) => ({ ...task, blockedBy: [...task.blockedBy, blocker] }));
    }
  };

  for (const { id, ...place } of moved) {
    edit(
      id,
      (task) => task.status === 'completed' && withProgress(task, { ...place, keptIn: undefined }),
    );
  }
  for (const id of deleted) if (batch.all.has(id)) batch.delete(id);
  for (const { id, owner, newBlockers, takenBack, check } of returned) {
    edit(id, (task) => {
      // One that was under way goes on from its branch.
      const wasLanded = task.status === 'completed' || isTakenOff(task);
      return withProgress(released(task, owner), { ...(wasLanded && UNLANDED), takenBack, check });
    });
    link(id, newBlockers);
  }
  // These began, or completed with no code, since the plan was made.
  const gone = returned.map(({ id }) => id);
  for (const id of downstream(batch.all, gone)) {
    edit(id, (task) => {
      const hasLanded = task.status === 'completed' && progressOf(task).landing;
      return task.status !== 'pending' && !hasLanded && released(task, task.owner);
    });
  }

  for (const { task: old, newBlockers } of restored) {
    const isThere = batch.all.has(old.id);
    if (!isThere) batch.restore({ ...old, blockedBy: [] });
    edit(old.id, (now) => {
      const blockedBy = now.blockedBy.filter((id) => !newBlockers.includes(id));
      // With no assignment, a teammate that is doing it again hears that it is no longer its own.
      const { status, owner, metadata } = withProgress(old, { assignment: undefined });
      const task = { ...now, blockedBy, status, owner, metadata };
      return status === 'in_progress' ? released(task, owner) : task;
    });
  }
  for (const { task } of restored) link(task.id, task.blockedBy);
}
