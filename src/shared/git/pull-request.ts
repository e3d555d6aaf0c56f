import { z } from 'zod';

/** Something that has happened on a team's pull request. */
export const newsSchema = z.object({
  /** Counts from 1. */
  id: z.string(),
  /** GitHub's ids of what it tells of, so that nothing is told twice. */
  sources: z.array(z.string()),
  /** `commits`: someone else has pushed to the branch. `problem`: Kumiki cannot follow, or push. */
  kind: z.enum(['check', 'comment', 'commits', 'problem']),
  title: z.string(),
  /** The end of a log, or the comments. */
  text: z.string(),
  url: z.string(),
  at: z.number(),
  /** `outdated`: it no longer holds, and nobody had acted on it. */
  status: z.enum(['new', 'handed', 'pushed', 'dismissed', 'outdated']),
  /** The task that it became. */
  taskId: z.string().optional(),
  /** That task's `completedAt` when it was pushed. It may be taken back, and land again. */
  pushedAsOf: z.number().optional(),
});
export type News = z.infer<typeof newsSchema>;

export const pullRequestSchema = z.object({
  url: z.string(),
  state: z.enum(['open', 'closed', 'merged']),
  /** The branch that it would be merged into. */
  into: z.string(),
  /** Of its last commit. */
  checks: z.object({ passed: z.number(), failed: z.number(), pending: z.number() }).optional(),
  /** Why the last look had no answer, and when a rate limit allows the next. */
  unavailable: z.object({ reason: z.string(), until: z.number().optional() }).optional(),
  news: z.array(newsSchema),
});
export type PullRequest = z.infer<typeof pullRequestSchema>;

/** Its state and its checks, such as `open; checks: 1 failed, 2 passed`. */
export function describePullRequest({ state, checks }: PullRequest): string {
  const counts = (['failed', 'pending', 'passed'] as const).flatMap((kind) =>
    checks?.[kind] ? `${checks[kind]} ${kind}` : [],
  );
  return state === 'open' && counts.length > 0 ? `open; checks: ${counts.join(', ')}` : state;
}
