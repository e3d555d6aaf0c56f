import { z } from 'zod';
import { lineCommentSchema } from '../../git/comments';
import { fileDiffSchema } from '../../git/diff';
import { taskSchema } from '../../task';
import { command, query, team } from '../define';

const mergedStateSchema = z.object({
  /** The branch that holds the work, such as `main` or `origin/main`. */
  into: z.string(),
  /** Nothing on the team branch is left to merge. */
  isWhole: z.boolean(),
  taskIds: z.array(z.string()),
  /** The team's branches that have served, which `team.removeBranches` would take. */
  branches: z.array(z.string()),
});
export type MergedState = z.infer<typeof mergedStateSchema>;

/** The local branch that the team's work is compared with. By default, its base. */
const into = z.string().min(1).optional();
const branches = z.object({ branches: z.array(z.string()) });

export const reviewContract = {
  /** What merging the team branch would change. */
  'team.diff': query({ team, into }, z.array(fileDiffSchema)),
  /** Makes a task of the comments on each task's lines, for the teammate who wrote them. */
  'team.askForChanges': command(
    {
      team,
      into,
      comments: z
        .array(
          lineCommentSchema.extend({ text: z.string().trim().min(1, 'A comment needs text.') }),
        )
        .min(1, 'Comment on a line first.'),
    },
    z.array(taskSchema),
  ),
  /** Null until some of its work is merged, in whatever way. */
  'team.merged': query({ team }, mergedStateSchema.nullable()),
  /** Removes its merged branches, or those of them that are named. */
  'team.removeBranches': command({ team, only: z.array(z.string()).optional() }, branches),
  'team.restoreBranches': command({ team }, branches),
};
