import { z } from 'zod';
import { engineNameSchema } from '../agent/engines';
import { mailSchema, messageTextSchema } from '../messages/mail';
import { nameSchema, teammateNameSchema } from '../names';
import { answerSchema, requestSchema } from '../request';
import { commitMessageSchema, descriptionSchema, taskIdSchema, taskSchema } from '../task';
import { CLEARABLE_OPTIONS, modeSchema, optionChangesSchema, outcomeSchema } from '../team';
import { command, nothing, query, team } from './define';

const runResultSchema = outcomeSchema.extend({
  team: z.string(),
  branch: z.string(),
  tasks: z.array(taskSchema),
});
export type RunResult = z.infer<typeof runResultSchema>;

export const spawnSchema = z.object({
  name: teammateNameSchema,
  role: z.string().max(200),
  /** Without one, the teammate's first turn starts with its first task or message. */
  prompt: descriptionSchema,
  /** Without one, the team's engine for teammates. */
  engine: engineNameSchema.optional(),
  model: z.string().min(1).optional(),
  planRequired: z.boolean().optional(),
  readOnly: z.boolean().optional(),
});
export type Spawn = z.infer<typeof spawnSchema>;

const newTeam = {
  name: nameSchema,
  repo: z.string().min(1),
  base: z.string().min(1).optional(),
  includeChanges: z.boolean().optional(),
  options: optionChangesSchema.default({}),
};
const started = z.object({ team: z.string(), warnings: z.array(z.string()) });
export type Started = z.infer<typeof started>;
const member = { team, member: z.string() };

/** Making, running and steering Kumiki's own teams. Any process may call these. */
export const runContract = {
  /** A team with no run. A `draft` has no lead and waits for `team.start`; others have one, unless `lead` is false. */
  'team.create': command(
    { ...newTeam, draft: z.boolean().optional(), lead: z.boolean().default(true) },
    started,
  ),
  /**
   * Makes a team, or takes one that has never run, and gives its lead the goal. It answers once
   * the model has; if the model cannot be reached, nothing is left behind.
   */
  'team.run': command(
    {
      ...newTeam,
      goal: messageTextSchema.optional(),
      /** The number or the address of a GitHub issue to resolve. A goal adds to it. */
      issue: z.string().trim().min(1).optional(),
      draft: z.boolean().optional(),
    },
    started,
  ),
  'team.resume': command(
    { team, message: messageTextSchema.optional(), options: optionChangesSchema.default({}) },
    started,
  ),
  /** Ends the draft, and runs. */
  'team.start': command({ team }, started),
  'team.demo': command({ pace: z.number().nonnegative().optional() }, started),
  /** Answers when the team's run ends, whichever process has it. */
  'team.wait': query({ team }, runResultSchema),
  'team.pause': command({ team, paused: z.boolean() }, nothing),
  /** Ends the run. It can be resumed. */
  'team.stop': command({ team }, nothing),
  'team.configure': command(
    {
      team,
      options: optionChangesSchema,
      clear: z.array(z.enum(CLEARABLE_OPTIONS)).default([]),
    },
    nothing,
  ),
  /** `kept` are the branches and worktrees left in place because they hold unmerged work. */
  'team.delete': command(
    { team },
    z.object({
      kept: z.array(z.string()),
      /** Why each of those stays, in a sentence. */
      reasons: z.record(z.string(), z.string()),
    }),
  ),
  /** Lands the base branch's new commits on the team branch, as a task. */
  'team.mergeBase': command({ team }, taskSchema),
  /** Makes a task of merging `ref` into the team branch, for a teammate to resolve. */
  'team.handOver': command(
    { team, ref: z.string().min(1), owner: z.string().optional() },
    taskSchema,
  ),
  /** Lands the task, by the same road as its owner would. */
  'task.done': command(
    {
      team,
      id: taskIdSchema,
      note: descriptionSchema.optional(),
      commitMessage: commitMessageSchema.optional(),
    },
    taskSchema,
  ),
};

export const memberContract = {
  'member.add': command({ team, ...spawnSchema.shape }, nothing),
  'member.configure': command(
    { ...member, mode: modeSchema.optional(), model: z.string().min(1).optional() },
    nothing,
  ),
  'member.interrupt': command(member, nothing),
  'member.retry': command(member, nothing),
  'member.shutdown': command({ ...member, reason: z.string().optional() }, requestSchema),
  'member.stop': command(member, nothing),
};

export const messageContract = {
  'message.send': command({ team, to: z.string(), text: messageTextSchema }, z.array(mailSchema)),
  'request.list': query({ team, all: z.boolean().optional() }, z.array(requestSchema)),
  'request.answer': command({ team, id: z.string(), ...answerSchema.shape }, requestSchema),
};
