import { z } from 'zod';
import { fileDiffSchema } from '../../git/diff';
import { taskIdSchema } from '../../task';
import {
  inspectionSchema,
  teardownSchema,
  trashEntrySchema,
  worktreeViewSchema,
} from '../../git/worktree';
import { command, nothing, query, team } from '../define';

const repo = z.string().min(1);
const path = z.string().min(1);
/** `repo` is needed only when the folder cannot say whose it is, as when it is gone. */
const worktree = { path, repo: repo.optional() };

const removalSchema = z.discriminatedUnion('status', [
  z.object({
    status: z.literal('removed'),
    id: z.string(),
    /** The checkout whose trash has it. */
    repo: z.string(),
    teardown: teardownSchema.optional(),
  }),
  /** Nothing was removed: work is at risk that was not confirmed, or the teardown failed. */
  z.object({
    status: z.literal('confirm'),
    inspection: inspectionSchema,
    teardown: teardownSchema.optional(),
  }),
]);
export type Removal = z.infer<typeof removalSchema>;

export const worktreeContract = {
  /** What the task landed, or what it has so far, committed or not. */
  'task.diff': query({ team, id: taskIdSchema }, z.array(fileDiffSchema)),
  'repo.diff': query({ repo, from: z.string(), to: z.string() }, z.array(fileDiffSchema)),

  'worktree.list': query({ repo, sizes: z.boolean().optional() }, z.array(worktreeViewSchema)),
  /** In bytes, by path. Slow with installed packages, so the list leaves it out. */
  'worktree.sizes': query({ repo }, z.record(z.string(), z.number())),
  /** Sends `repo` events for this repository, in place of any other's. */
  'worktree.watch': query({ repo }, nothing),
  'worktree.unwatch': query({ repo }, nothing),
  'worktree.inspect': query(worktree, inspectionSchema),
  /** A `refuse` verdict is an error. The teardown's output comes as `output` events of `job`. */
  'worktree.remove': command(
    {
      ...worktree,
      /** The digest of the inspection that the user saw, or true for whatever is there. */
      confirm: z.union([z.string(), z.literal(true)]).optional(),
      skipTeardown: z.boolean().optional(),
      job: z.string().optional(),
    },
    removalSchema,
  ),
  /** Locks a worktree, so that neither Kumiki nor git removes it; or unlocks it. */
  'worktree.keep': command({ ...worktree, keep: z.boolean() }, nothing),
  /** A detached worktree at the team branch's tip, set up. Output comes as for `worktree.remove`. */
  'worktree.tryIt': command(
    { team, job: z.string().optional() },
    z.object({ path: z.string(), problems: z.array(z.string()) }),
  ),
  /** Ends the setup or the teardown of the call that was given this `job`. */
  'worktree.stop': command({ job: z.string() }, nothing),

  /** Newest first. `size` is in bytes. */
  'trash.list': command({ repo }, z.array(trashEntrySchema.extend({ size: z.number() }))),
  'trash.restore': command(
    { repo, id: z.string() },
    z.object({ path: z.string(), branch: z.string().optional(), notes: z.array(z.string()) }),
  ),
  /** Final. It takes ids, so that it destroys only what the user was shown. */
  'trash.empty': command({ repo, ids: z.array(z.string()) }, nothing),
};
