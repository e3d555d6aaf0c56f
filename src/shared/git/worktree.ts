import { z } from 'zod';

const verdictSchema = z.enum(['safe', 'at-risk', 'refuse']);
export type Verdict = z.infer<typeof verdictSchema>;

const findingSchema = z.object({
  kind: z.enum([
    'refusal',
    'changed',
    'hidden',
    'untracked',
    'ignored',
    'repository',
    'operation',
    'commits',
    'old-commits',
    'program',
    'unproven',
  ]),
  /** One sentence. */
  text: z.string(),
  /** The first of its files or commits. */
  items: z.array(z.string()),
  /** How many there are in all. */
  count: z.number(),
});
export type Finding = z.infer<typeof findingSchema>;

export const inspectionSchema = z.object({
  path: z.string(),
  verdict: verdictSchema,
  findings: z.array(findingSchema),
  /** The branch that would go with the folder. */
  deletes: z.string().optional(),
  /** Changes when what is at stake does. */
  digest: z.string(),
});
export type Inspection = z.infer<typeof inspectionSchema>;

export const worktreeViewSchema = z.object({
  path: z.string(),
  /** The repository's own checkout. */
  main: z.boolean(),
  head: z.string(),
  branch: z.string().optional(),
  owner: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('member'), team: z.string(), name: z.string(), live: z.boolean() }),
    z.object({ kind: z.literal('try-it'), team: z.string() }),
    /** A merge that is being resolved by hand. */
    z.object({ kind: z.literal('merge'), branch: z.string(), into: z.string() }),
    z.object({ kind: z.literal('claude-code') }),
    z.object({ kind: z.literal('other') }),
  ]),
  /** Its folder is gone. */
  missing: z.boolean(),
  /** It is locked against removal, by the user or another program. */
  kept: z.boolean(),
  /** What `ahead` and `behind` are counted against. */
  base: z.string().optional(),
  ahead: z.number().optional(),
  behind: z.number().optional(),
  /** Uncommitted files. Absent if git cannot tell. */
  changes: z.number().optional(),
  /** In bytes. Only when asked for. */
  size: z.number().optional(),
  ...inspectionSchema.omit({ path: true }).shape,
});
export type WorktreeView = z.infer<typeof worktreeViewSchema>;

export const trashEntrySchema = z.object({
  id: z.string(),
  path: z.string(),
  /** The branch that went with it. */
  branch: z.string().optional(),
  removedAt: z.number(),
  verdict: verdictSchema.exclude(['refuse']),
  /** What emptying it destroys. */
  findings: z.array(findingSchema),
  /** Only what was safe has one, and only while all that it holds is known to be replaceable. */
  expiresAt: z.number().optional(),
});
export type TrashEntry = z.infer<typeof trashEntrySchema>;

export const teardownSchema = z.object({
  command: z.string(),
  status: z.enum(['passed', 'failed', 'untrusted']),
  output: z.string(),
});
export type Teardown = z.infer<typeof teardownSchema>;

/** Why a clean-up left this worktree where it is. */
export function whyKept({ findings }: Pick<Inspection, 'findings'>, teardown?: Teardown): string {
  const failed = teardown?.status === 'failed' ? [`Its teardown failed: ${teardown.command}`] : [];
  return [...findings.map(({ text }) => text), ...failed].join(' ');
}
