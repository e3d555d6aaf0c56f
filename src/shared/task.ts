import { z } from 'zod';
import { LIMITS } from './limits';
import { lineCommentSchema } from './git/comments';
import { markSchema } from './git/marks';
import { blockedSchema } from './project/sandbox';
import { USER } from './names';

export const taskIdSchema = z
  .string()
  .regex(/^[1-9]\d{0,14}$/, 'A task id is a number, such as 3.');
const taskStatusSchema = z.enum(['pending', 'in_progress', 'completed']);

export const checkResultSchema = z.object({
  /** Set if setup failed, so that the check never ran. `command` is then setup's. */
  step: z.literal('setup').optional(),
  command: z.string(),
  passed: z.boolean(),
  /** The end of what it printed. */
  output: z.string(),
  blocked: blockedSchema.optional(),
  at: z.number(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

export const failureOf = ({ step, command }: Pick<CheckResult, 'step' | 'command'>): string =>
  `${step ? 'Setup failed, so the check could not run' : 'The check failed'}: ${command}`;

export const landingSchema = z.object({ from: z.string(), to: z.string() });

export const takenBackSchema = z.object({
  /** The task that the user chose: this one, or one that it needs. */
  of: z.string(),
  /** Why it went with that one, as a sentence. */
  why: z.string().optional(),
  /** The user's. */
  reason: z.string().optional(),
  /** What it had landed. */
  work: landingSchema.optional(),
});

/** One verdict of the reviewer's. */
const agentReviewSchema = z.object({
  /** A digest of the task's text and diff, with the owner's note and the assignment, as they were. */
  work: z.string(),
  note: z.string().optional(),
  assignment: z.string().optional(),
  summary: z.string(),
  findings: z.array(lineCommentSchema),
  /** Why there is no verdict. */
  failure: z.string().optional(),
  at: z.number(),
});
export type AgentReview = z.infer<typeof agentReviewSchema>;

/** What Kumiki knows of a task beyond the shared fields. Stored as `metadata.kumiki`. */
const progressSchema = z.looseObject({
  createdBy: z.string().optional(),
  /** The tool call that made the task, so that a call taken up after a crash makes no twin. */
  createKey: z.string().optional(),
  /** Made in a turn of the lead that has not ended, so edges and an owner may still come. */
  held: z.boolean().optional(),
  /** The user reviews this task's diff before it lands. */
  review: z.boolean().optional(),
  /** Oldest first. */
  agentReviews: z.array(agentReviewSchema).optional(),
  /** Not a teammate's work: a commit to land, such as the base branch or a conflicting branch. */
  mergeIn: z.string().optional(),
  /** Handed to dependents. */
  note: z.string().optional(),
  /** Of the one commit that it lands as. */
  commitMessage: z.string().optional(),
  /** The assignment that the owner is working on. */
  assignment: z.string().optional(),
  /** Of the text that its owner was last sent, and the message that brought a change of it. */
  wording: z.object({ digest: z.string(), mail: z.string().optional() }).optional(),
  /** The owner's worktree went missing, and the owner does not know yet. */
  worktreeLost: z.boolean().optional(),
  /** A teammate that can write has had it, so its branch may hold work. */
  begun: z.boolean().optional(),
  startedAt: z.number().optional(),
  completedAt: z.number().optional(),
  stage: z.enum(['review', 'queued', 'checking']).optional(),
  /** Why a landing waits, in words. */
  waitsFor: z.string().optional(),
  /** The team branch before and after this task. Written just before the branch moves. */
  landing: landingSchema.optional(),
  /** The user rewrote the team branch, and this commit of it holds the task's work instead. */
  keptIn: z.string().optional(),
  /** It had been completed, until its work or its blockers' was taken off the team branch. */
  takenOff: z
    .object({ landing: landingSchema.optional(), owner: z.string().optional() })
    .optional(),
  /** The user took it back, and it has not landed again. */
  takenBack: takenBackSchema.optional(),
  /** Files that went back to the owner as left over, and whether the owner then meant them. */
  leftovers: z.array(z.object({ path: z.string(), meant: z.boolean() })).optional(),
  stat: z.object({ files: z.number(), added: z.number(), removed: z.number() }).optional(),
  check: checkResultSchema.optional(),
  marks: z.array(markSchema).optional(),
  collisions: z.array(z.object({ taskId: z.string(), files: z.array(z.string()) })).optional(),
});
export type Progress = z.infer<typeof progressSchema>;

export const taskSchema = z.looseObject({
  id: z.string(),
  subject: z.string(),
  description: z.string().default(''),
  activeForm: z.string().optional(),
  owner: z.string().optional(),
  status: taskStatusSchema,
  blocks: z.array(z.string()).default([]),
  blockedBy: z.array(z.string()).default([]),
  metadata: z.looseObject({ kumiki: progressSchema.optional() }).optional(),
});
export type Task = z.infer<typeof taskSchema>;

export const progressOf = (task: Task): Progress => task.metadata?.kumiki ?? {};

/** The commit of the team branch that holds a completed task's work, unless it changed no code. */
export function landedCommitOf(task: Task): string | undefined {
  const { landing, keptIn } = progressOf(task);
  return task.status === 'completed' ? (keptIn ?? landing?.to) : undefined;
}

/** It was completed until the user took work off the team branch, and waits for their decision. */
export function isTakenOff(task: Task): boolean {
  return task.status === 'pending' && task.owner === USER && !!progressOf(task).takenOff;
}

/** It was begun, and its work lands only if the user lands it or hands it on. */
export function isLeftToUser(task: Task): boolean {
  return task.status === 'pending' && task.owner === USER && !!progressOf(task).begun;
}

/** A field set to `undefined` is dropped when the task is stored. */
export function withProgress(task: Task, change: Progress): Task {
  return { ...task, metadata: { ...task.metadata, kumiki: { ...progressOf(task), ...change } } };
}

export const subjectSchema = z
  .string()
  .trim()
  .min(1, 'A task needs a subject.')
  .max(LIMITS.subject, `A subject holds at most ${LIMITS.subject} characters.`);
export const descriptionSchema = z
  .string()
  .max(LIMITS.description, `A description or note holds at most ${LIMITS.description} characters.`);

export const commitMessageSchema = z
  .string()
  .trim()
  .min(1, 'A commit message needs a subject line.')
  .max(LIMITS.description, `A commit message holds at most ${LIMITS.description} characters.`);

export const taskDraftSchema = z.object({
  subject: subjectSchema,
  description: descriptionSchema.default(''),
  activeForm: subjectSchema.optional(),
  owner: z.string().optional(),
  blockedBy: z.array(taskIdSchema).default([]),
});
export type TaskDraft = z.input<typeof taskDraftSchema>;
