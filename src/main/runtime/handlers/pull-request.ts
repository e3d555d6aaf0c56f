import type { Handlers } from '../../../shared/contract';
import type { pullRequestContract } from '../../../shared/contract/git/pull-request';
import { KumikiError } from '../../../shared/errors';
import { handOver, requireNews } from '../../repo/pull-request/fixes';
import type { Follower } from '../../repo/pull-request/follower';
import { withChanged } from '../../repo/pull-request/news';
import type { Directory } from '../../views/directory';
import type { Caller } from '../caller';

export function pullRequestHandlers(
  teams: Directory,
  follower: Follower,
): Handlers<typeof pullRequestContract, Caller> {
  return {
    'pullRequest.followAll': () => {
      follower.followAll();
      return Promise.resolve();
    },
    'pullRequest.refresh': async ({ team }) => {
      const store = await teams.control(team);
      await follower.refresh(store, { again: true });
      const pull = await store.pullRequest.read();
      if (pull) return pull;
      const { branch } = await store.config.read();
      throw new KumikiError(
        'not_found',
        `${store.name} has no pull request: open one (kumiki merge ${branch} --pr).`,
      );
    },
    'pullRequest.fix': ({ team: name, id }, { jobs }) =>
      jobs.run(undefined, async ({ signal }) => {
        const team = await teams.open(name);
        const store = team.forControl();
        const task = await handOver(store, id, signal);
        await follower.pushWhenLanded(store);
        await team.edited([{ task, text: 'handed it over from the pull request', undo: [] }], true);
        return task;
      }),
    'pullRequest.dismiss': async ({ team, id }) => {
      const store = await teams.control(team);
      const { pull } = await requireNews(store, id);
      await store.pullRequest.update(pull.url, (now) =>
        withChanged(now, (one) => one.id === id && one.status === 'new', { status: 'dismissed' }),
      );
    },
  };
}
