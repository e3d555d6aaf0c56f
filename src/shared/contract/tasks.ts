import { z } from 'zod';
import {
  descriptionSchema,
  subjectSchema,
  taskDraftSchema,
  taskIdSchema,
  taskSchema,
} from '../task';
import { command, nothing, query, team } from './define';

/** A task's id, or the `ref` of a task made earlier in the same batch. */
const target = z.string().min(1);

const taskEditSchema = z.discriminatedUnion('op', [
  z.object({
    op: z.literal('create'),
    ref: z.string().regex(/^\D/).optional(),
    subject: subjectSchema,
    description: descriptionSchema.optional(),
    activeForm: subjectSchema.optional(),
    owner: z.string().optional(),
    /** Only here may a `ref` name a task that is made later in the batch. */
    blockedBy: z.array(target).optional(),
  }),
  /** Changes only the fields given; null clears one. `pending` releases or reopens the task. */
  z.object({
    op: z.literal('update'),
    id: target,
    subject: subjectSchema.optional(),
    description: descriptionSchema.optional(),
    activeForm: subjectSchema.nullable().optional(),
    owner: z.string().nullable().optional(),
    note: descriptionSchema.nullable().optional(),
    review: z.boolean().optional(),
    status: z.literal('pending').optional(),
  }),
  z.object({ op: z.literal('link'), id: target, after: target }),
  z.object({ op: z.literal('unlink'), id: target, after: target }),
  z.object({ op: z.literal('delete'), id: target }),
  /** Undoes a delete: the task comes back under its id, with its edges. */
  z.object({ op: z.literal('restore'), task: taskSchema }),
]);
export type TaskEdit = z.infer<typeof taskEditSchema>;

const edited = z.object({
  /** The task of each edit, in order. */
  tasks: z.array(taskSchema),
  /** The batch that undoes this one. */
  undo: z.array(taskEditSchema),
});

/** A Markdown list or JSON. `tag` picks one of a Task Master file's lists. */
const plan = { text: z.string(), tag: z.string().optional() };
/** What of a plan becomes no task, description or edge, in sentences. */
const leftOut = z.array(z.string());

const importPreviewSchema = z.object({
  /** Their ids count from 1, within the plan. */
  tasks: z.array(taskDraftSchema.extend({ id: z.string() })),
  leftOut,
});
export type ImportPreview = z.infer<typeof importPreviewSchema>;

export const positionsSchema = z.record(z.string(), z.object({ x: z.number(), y: z.number() }));

export const taskContract = {
  'task.list': query({ team }, z.array(taskSchema)),
  /** All of the batch is made, or none of it. */
  'task.edit': command({ team, edits: z.array(taskEditSchema) }, edited),
  'task.claim': command({ team, as: z.string().min(1) }, taskSchema),
  'task.import': command({ team, ...plan }, edited.extend({ leftOut })),
  'task.previewImport': query(plan, importPreviewSchema),
  'task.export': query({ team, format: z.enum(['json', 'mermaid']) }, z.string()),
  'task.get': query({ team, id: taskIdSchema }, taskSchema),
  /** The places of cards that were moved by hand. */
  'layout.read': query({ team }, positionsSchema),
  'layout.write': command({ team, positions: positionsSchema }, nothing),
};
