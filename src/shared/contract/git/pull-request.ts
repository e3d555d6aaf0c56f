import { z } from 'zod';
import { pullRequestSchema } from '../../git/pull-request';
import { taskSchema } from '../../task';
import { command, nothing, team } from '../define';

const news = { team, id: z.string().min(1) };

/** A team's pull request, once `merge.publish` has opened it. */
export const pullRequestContract = {
  /** From now on the runtime follows every one that is open. */
  'pullRequest.followAll': command({}, nothing),
  /** Asks GitHub now, and pushes any fix that has landed. */
  'pullRequest.refresh': command({ team }, pullRequestSchema),
  /** Makes a task of a piece of news. Its work is pushed when it has landed. */
  'pullRequest.fix': command(news, taskSchema),
  'pullRequest.dismiss': command(news, nothing),
};
