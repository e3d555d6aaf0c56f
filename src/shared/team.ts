import { z } from 'zod';
import { engineNameSchema } from './agent/engines';
import { effortSchema } from './agent/models';
import { commandsSchema } from './project/commands';
import { someGrantsSchema } from './project/sandbox';
import { budgetSchema } from './agent/usage';

export const FORMAT_VERSION = 1;

/** From the least power to the most. */
export const modeSchema = z.enum(['plan', 'default', 'acceptEdits', 'bypassPermissions']);
export type Mode = z.infer<typeof modeSchema>;

export const MEMBER_COLORS = ['teal', 'purple', 'pink', 'blue', 'green', 'cyan', 'lime', 'red'];

const optionFields = {
  mode: modeSchema,
  /** Wins over the repository's. An empty string means no check. */
  check: z.string().optional(),
  checkTimeoutSeconds: z.number().positive().optional(),
  /** Wins over the repository's. */
  setup: z.string().optional(),
  /** The lead's engine, and by default the teammates'. Without one, the built-in engine. */
  engine: engineNameSchema.optional(),
  teammateEngine: engineNameSchema.optional(),
  /** Those that the lead may choose for a teammate, beside the teammates' own. */
  allowedEngines: z.array(engineNameSchema).optional(),
  /** The lead's model, and by default that of the teammates on its engine. */
  model: z.string().min(1).optional(),
  teammateModel: z.string().min(1).optional(),
  /** The lead's, and by default the teammates'. */
  effort: effortSchema.optional(),
  teammateEffort: effortSchema.optional(),
  /** Who approves plans. */
  plans: z.enum(['lead', 'user']),
  /** The most teammates at once. */
  teammates: z.number().int().min(1).max(200),
  /** Without one, the user's setting counts. */
  budget: budgetSchema.optional(),
  /** The user reviews every task before it lands. */
  review: z.boolean(),
  /** An agent reviews every task before it lands, by default with the teammates' engine and model. */
  reviewer: z.boolean().optional(),
  reviewerEngine: engineNameSchema.optional(),
  reviewerModel: z.string().min(1).optional(),
  parallelChecks: z.number().int().min(1).max(64).optional(),
  /** What its commands may do in the sandbox, beside what settings allow. */
  grants: someGrantsSchema.optional(),
  /** Runs without the repository's commands and allow rules, instead of asking for trust. */
  ignoreUntrusted: z.boolean().optional(),
};

export const teamOptionsSchema = z.looseObject(optionFields);
export type TeamOptions = z.infer<typeof teamOptionsSchema>;
export const optionChangesSchema = z.object(optionFields).partial();
export type OptionChanges = z.infer<typeof optionChangesSchema>;

/** The options that a team can be without. */
export const CLEARABLE_OPTIONS = [
  'allowedEngines',
  'budget',
  'check',
  'checkTimeoutSeconds',
  'effort',
  'grants',
  'model',
  'parallelChecks',
  'reviewerEngine',
  'reviewerModel',
  'setup',
  'teammateEffort',
  'teammateEngine',
  'teammateModel',
] as const;

const memberSchema = z.looseObject({
  name: z.string(),
  agentId: z.string(),
  role: z.string().default(''),
  /** The spawn prompt; for the lead, the goal. */
  prompt: z.string().default(''),
  /** It is fixed when the member joins. Without one, the built-in engine. */
  engine: engineNameSchema.optional(),
  model: z.string().optional(),
  color: z.string().optional(),
  joinedAt: z.number(),
  /** Its worktree. */
  cwd: z.string(),
  mode: modeSchema.default('default'),
  readOnly: z.boolean().default(false),
  planModeRequired: z.boolean().default(false),
  /** What its role's file said when it joined. That holds if the file goes away. */
  definition: z
    .object({
      prompt: z.string(),
      tools: z.array(z.string()).optional(),
      disallowedTools: z.array(z.string()).optional(),
      /** It is read-only by its role alone, so it may call the MCP tools that the role names. */
      keepsMcpTools: z.boolean().optional(),
    })
    .optional(),
  /** The approved plan, and the one task that it covers once that is known. */
  plan: z
    .object({ requestId: z.string(), mode: modeSchema, taskId: z.string().optional() })
    .optional(),
  port: z.number().optional(),
  /** The lead has had the notes of the tasks that were completed by then. */
  toldUntil: z.number().optional(),
  spawnKey: z.string().optional(),
});
export type Member = z.infer<typeof memberSchema>;

export const outcomeSchema = z.object({
  /** `finished`: every task completed. `stalled`: some could not be. */
  status: z.enum(['finished', 'stalled', 'failed', 'stopped', 'drafted']),
  /** The lead's final text. */
  summary: z.string(),
  /** Why it did not finish, or who failed although it did. */
  reason: z.string().optional(),
  /** Branches with work that is not on the team branch. */
  unlanded: z.array(z.string()),
  /** How many tasks have landed with no check, if any. */
  unchecked: z.number().optional(),
  endedAt: z.number(),
  seen: z.boolean().optional(),
});
export type Outcome = z.infer<typeof outcomeSchema>;

export const teamConfigSchema = z.looseObject({
  formatVersion: z.literal(FORMAT_VERSION),
  name: z.string(),
  createdAt: z.number(),
  goal: z.string().optional(),
  /** The user's checkout. */
  repo: z.string(),
  /** The sub-folder of `repo` whose project the team works on, with `/` between its names. */
  folder: z.string().optional(),
  /** The branch or commit that the team started from, as the user named it. */
  base: z.string(),
  baseCommit: z.string(),
  branch: z.string(),
  options: teamOptionsSchema,
  /** Nothing is assigned, and no teammate starts, until the user presses Start. */
  draft: z.boolean().optional(),
  paused: z.boolean().optional(),
  /** How many calls of unknown cost it had made when the user last let it go on. */
  unpricedCallsApproved: z.number().optional(),
  /** Its model is scripted. */
  demo: z.boolean().optional(),
  /** How slowly its script streams: 0 is at once, and 1 is for watching. */
  demoPace: z.number().nonnegative().optional(),
  /** Rules that the user granted with "always". */
  allow: z.array(z.string()).default([]),
  /** Ignored files of the checkout that the user chose to copy into its worktrees. */
  copied: z.array(z.string()).optional(),
  /** The repository's setup and check, as its latest run last read and trusted them. */
  projectCommands: commandsSchema.optional(),
  /** What its system prompts say of setup, the check and the sandbox. Written at its first run. */
  firstTerms: z.string().optional(),
  /** The issue that it started from, which its pull request closes. */
  issue: z.object({ url: z.string(), title: z.string() }).optional(),
  /** The last commit of the team branch that Kumiki has pushed. Written just before the push. */
  pushed: z.string().optional(),
  /** Commits that a take-back has replaced, newest first. Work that began on one lands without it. */
  formerTips: z.array(z.string()).optional(),
  members: z.array(memberSchema),
  /** Those that shut down. Their logs and worktrees stay. */
  formerMembers: z.array(memberSchema).default([]),
  /** Of the last run. Absent while one is under way, or if it was cut off. */
  outcome: outcomeSchema.optional(),
});
export type TeamConfig = z.infer<typeof teamConfigSchema>;
