import { z } from 'zod';
import { memberStatusSchema } from './activity';
import { commandsSchema } from './project/commands';
import { mailSchema } from './messages/mail';
import { requestSchema } from './request';
import { modeSchema, outcomeSchema, teamOptionsSchema } from './team';
import { budgetSchema, usageSchema } from './agent/usage';
import { newsSchema, pullRequestSchema } from './git/pull-request';

const sourceSchema = z.enum(['kumiki', 'claude-code']);

export const teamSummarySchema = z.object({
  /** What commands take as `team`: the name, or `claude-code:` and the name. */
  id: z.string(),
  name: z.string(),
  source: sourceSchema,
  repo: z.string().optional(),
  /** The sub-folder of `repo` that it works on. */
  folder: z.string().optional(),
  createdAt: z.number(),
  /** `new`: it has never run. `interrupted`: its last run was cut off. */
  state: z.enum(['new', 'running', 'paused', 'ended', 'interrupted']),
  /** No task begins until the user starts it. */
  draft: z.boolean().optional(),
  /** Why it cannot be read, such as a damaged config or a newer format. */
  problem: z.string().optional(),
  /** A task list of Claude Code's that belongs to no team. */
  taskList: z.boolean().optional(),
});
export type TeamSummary = z.infer<typeof teamSummarySchema>;

/** A draft whose lead has finished has not ended: it waits for Start. */
export function shownState({ state, draft }: TeamSummary): TeamSummary['state'] | 'draft' {
  return draft && state === 'ended' ? 'draft' : state;
}

const memberViewSchema = memberStatusSchema.extend({
  name: z.string(),
  role: z.string(),
  color: z.string().optional(),
  /** Absent for the built-in engine. */
  engine: z.string().optional(),
  model: z.string().optional(),
  mode: modeSchema.optional(),
  /** What holds at this moment: `plan` while one is owed, or the mode that its approval granted. */
  modeNow: modeSchema.optional(),
  readOnly: z.boolean(),
  planRequired: z.boolean(),
  worktree: z.string().optional(),
  /** When it entered its state. */
  since: z.number().optional(),
  usage: usageSchema,
  /** How full its context is, from 0 to 1. */
  context: z.number().optional(),
});
export type MemberView = z.infer<typeof memberViewSchema>;

/** Why something is not offered for a Claude Code team, each in a sentence. */
const withheldSchema = z.object({
  /** Answering requests, and running, pausing, stopping or adding members. */
  control: z.string(),
  mail: z.string().optional(),
  edits: z.string().optional(),
});
export type Withheld = z.infer<typeof withheldSchema>;

/** All of a team but its tasks and logs. */
export const teamViewSchema = teamSummarySchema.extend({
  goal: z.string().optional(),
  base: z.string().optional(),
  branch: z.string().optional(),
  options: teamOptionsSchema.optional(),
  /** The one that counts: its own, or the user's setting. */
  budget: budgetSchema.optional(),
  /** The repository's setup and check that a running team uses, where its options name none. */
  projectCommands: commandsSchema.optional(),
  demo: z.boolean(),
  draft: z.boolean(),
  /** Also true of a team that was paused when its run was cut off. */
  paused: z.boolean().optional(),
  /** The process that runs it; `here` if that is this one. */
  runner: z.object({ pid: z.number(), label: z.string(), here: z.boolean() }).optional(),
  outcome: outcomeSchema.optional(),
  members: z.array(memberViewSchema),
  formerMembers: z.array(memberViewSchema),
  /** The agents that have reviewed its tasks. They are no members, and take no messages. */
  reviewers: z.array(memberViewSchema).optional(),
  /** Answered ones too, oldest first. */
  requests: z.array(requestSchema),
  queuedMail: z.array(mailSchema),
  usage: usageSchema,
  taskUsage: z.record(z.string(), usageSchema),
  /** Files that cannot be read, and are left as they are. */
  damaged: z.array(z.object({ path: z.string(), problem: z.string() })),
  withheld: withheldSchema.optional(),
  pullRequest: pullRequestSchema.optional(),
});
export type TeamView = z.infer<typeof teamViewSchema>;

/** One thing that waits for the user. */
export const needSchema = z
  .object({
    key: z.string(),
    team: z.string(),
    teamName: z.string(),
    at: z.number(),
    /** How many unfinished tasks wait for it. */
    holdsUp: z.number(),
  })
  .and(
    z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('request'), request: requestSchema }),
      z.object({ kind: z.literal('failure'), member: z.string(), reason: z.string() }),
      z.object({ kind: z.literal('pull_request'), news: newsSchema }),
      z.object({ kind: z.literal('outcome'), outcome: outcomeSchema }),
    ]),
  );
export type Need = z.infer<typeof needSchema>;

/** What somebody waits for comes before news. Then what holds up the most, a run's end last, and the oldest. */
export function byUrgency(a: Need, b: Need): number {
  const isNews = ({ kind }: Need): number => Number(kind !== 'request' && kind !== 'failure');
  const isEnd = ({ kind }: Need): number => Number(kind === 'outcome');
  return isNews(a) - isNews(b) || b.holdsUp - a.holdsUp || isEnd(a) - isEnd(b) || a.at - b.at;
}

/** The folder in which a team was started, whose settings count. */
export function projectPath({
  repo,
  folder,
}: {
  repo?: string;
  folder?: string;
}): string | undefined {
  return repo !== undefined && folder ? `${repo}/${folder}` : repo;
}
