import { z } from 'zod';
import { fileDiffSchema } from '../../git/diff';
import { messageTextSchema } from '../../messages/mail';
import { markSchema } from '../../git/marks';
import { checkResultSchema, subjectSchema } from '../../task';
import { command, nothing, query } from '../define';

const repo = z.string().min(1);
/** Names the call, for its `output` events and for `merge.stop`. */
const job = z.string().optional();
/** `branch` may be any commit. `into` is a local branch, by default the checkout's. */
const merge = { repo, branch: z.string().min(1), into: z.string().min(1).optional() };
/** With `byHand`, a resolution that is under way counts, as it would in `merge.finish`. */
const look = { ...merge, byHand: z.boolean().optional() };
/** A preview's. The call is refused if the branch or the result is no longer what was looked at. */
const seen = { tip: z.string().optional(), tree: z.string().optional() };
/** Those of a preview's `hookChanges` that the user was shown. Any other refuses the call. */
const hookChanges = z.array(z.string()).optional();
const commit = {
  ...merge,
  ...seen,
  hookChanges,
  job,
  squash: z.boolean().optional(),
  /** Each task's commit goes on by itself, with its own message. */
  rebase: z.boolean().optional(),
  message: messageTextSchema.optional(),
};

const byHandSchema = z.object({
  /**
   * `open`: conflicts are left to resolve. `overtaken`: `into` has moved, and conflicts with what
   * was resolved. `void`: it cannot be finished, and the preview's `obstacle` says why.
   */
  stage: z.enum(['open', 'resolved', 'overtaken', 'void']),
  /** The branch has changed since the user began. Only what it held then is merged. */
  outdated: z.boolean(),
});
export type ByHand = z.infer<typeof byHandSchema>;

const mergePreviewSchema = z.object({
  branch: z.string(),
  into: z.string(),
  /** The commits of `branch` and of `into` that were looked at. */
  tip: z.string(),
  base: z.string(),
  /** What `into` would hold afterwards. */
  tree: z.string(),
  /** The team whose branch it is. */
  team: z.string().optional(),
  /** `into` has all of it already. */
  upToDate: z.boolean(),
  tasks: z.array(
    z.object({
      id: z.string(),
      subject: z.string(),
      owner: z.string().optional(),
      note: z.string().optional(),
      completed: z.boolean(),
      marks: z.array(markSchema).optional(),
    }),
  ),
  /** The newest, of `commitCount`. */
  commits: z.array(z.object({ id: z.string(), subject: z.string(), author: z.string() })),
  commitCount: z.number(),
  /** What would change in `into`. With conflicts, the markers show. */
  files: z.array(fileDiffSchema),
  conflicts: z.array(z.string()),
  /** The user's uncommitted, untracked or ignored files that stop the merge. */
  inTheWay: z.array(z.string()),
  /** How many other uncommitted files the checkout has. They are left as they are. */
  untouched: z.number(),
  /** What the user's git hooks would run, that the team changed and the user has not reviewed. */
  hookChanges: z.array(z.string()),
  /** Another thing that stops the merge, such as a rebase under way. */
  obstacle: z.string().optional(),
  /** The scratch worktree in which the conflicts are being resolved by hand. */
  resolvingIn: z.string().optional(),
  /** Only if it was asked for, and there is such a worktree. */
  byHand: byHandSchema.optional(),
  /** What `merge.check` would run. */
  check: z.string().optional(),
  /** The checkout whose settings count. */
  checkout: z.string(),
  /** What it would run if the user trusted those. */
  untrustedCheck: z.string().optional(),
  /** Proposed: a subject, an empty line, and a body drawn from the tasks' notes. */
  message: z.string(),
});
export type MergePreview = z.infer<typeof mergePreviewSchema>;

const mergeResultSchema = z.object({
  /** Where `into` is now. Null with conflicts, and then nothing changed. */
  commit: z.string().nullable(),
  conflicts: z.array(z.string()),
  into: z.string(),
  /** A checkout from which it can be undone. */
  repo: z.string(),
  upToDate: z.boolean(),
  /** The team whose team branch it was. */
  team: z.string().optional(),
  warnings: z.array(z.string()),
});
export type MergeResult = z.infer<typeof mergeResultSchema>;

export const pastMergeSchema = z.object({
  branch: z.string(),
  into: z.string(),
  before: z.string(),
  after: z.string(),
  /** Where `branch` was. */
  tip: z.string().optional(),
  /** A commit of the user's uncommitted changes that the merge took over. */
  carried: z.string().optional(),
  at: z.number(),
});
export type PastMerge = z.infer<typeof pastMergeSchema>;

export const mergeContract = {
  'merge.preview': query(look, mergePreviewSchema),
  /** Runs setup and the check on the merged tree, in a scratch worktree. Null if there is none. */
  'merge.check': command({ ...look, job }, checkResultSchema.nullable()),
  'merge.apply': command(commit, mergeResultSchema),
  /** Pushes the branch, and opens a pull request or finds the open one. */
  'merge.publish': command(
    {
      ...merge,
      tip: seen.tip,
      hookChanges,
      job,
      title: subjectSchema.optional(),
      body: z.string().optional(),
    },
    z.object({ url: z.string() }),
  ),
  /**
   * A scratch worktree that holds the conflict, to resolve by hand. Asked again, it is the same one,
   * with `into` merged in anew if that has overtaken it.
   */
  'merge.resolve': command(
    merge,
    z.object({ path: z.string(), conflicts: z.array(z.string()), problems: z.array(z.string()) }),
  ),
  /** Merges what was resolved there, and moves the scratch worktree to the trash. */
  'merge.finish': command(commit, mergeResultSchema),
  /** Ends the call that was given this `job`. A merge that has moved its branch stays made. */
  'merge.stop': command({ job: z.string() }, nothing),
  /** The last merge, unless its branch has moved on. */
  'merge.last': command({ repo }, pastMergeSchema.nullable()),
  /** Undoes the last merge, or the one that made the commit `after`. */
  'merge.undo': command(
    { repo, into: z.string().optional(), after: z.string().optional() },
    pastMergeSchema.extend({
      /** The branch that was made again, as no other holds the work. */
      restored: z.string().optional(),
    }),
  ),
};
