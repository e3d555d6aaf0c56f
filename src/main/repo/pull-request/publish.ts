import { KumikiError } from '../../../shared/errors';
import { splitMessage } from '../../../shared/git/commit';
import type { News, PullRequest } from '../../../shared/git/pull-request';
import { progressOf } from '../../../shared/task';
import { passHook } from '../../git/merge/publish';
import { branchRef, resolveCommit } from '../../git/refs';
import { destinationOf, pushCommit } from '../../git/remote';
import { paragraphs } from '../../lib/text';
import type { TeamStore } from '../../store/team-store';
import { gh } from '../github/gh';
import type { Job } from '../job';
import { hookWorktreeFor } from '../merge/hook-worktree';
import type { Merge } from '../merge/open';
import { storyOf } from '../merge/story';
import type { UserEnvironment } from '../user-environment';
import { withProblem } from './news';

/** The team whose own branch this is. */
const storeOf = ({ home }: UserEnvironment, { team, plan }: Merge): TeamStore | undefined =>
  plan.branch === team?.branch ? home.team(team.name) : undefined;

/**
 * The news of an open pull request whose tasks have landed, and are not pushed since. `fixes` has the
 * id of each, with the time when its task was completed.
 */
export async function landedFixes(
  store: TeamStore,
): Promise<{ pull: PullRequest; fixes: Map<string, number> } | undefined> {
  const pull = await store.pullRequest.read();
  if (pull?.state !== 'open' || !pull.news.some(({ taskId }) => taskId)) return undefined;
  const done = (await store.tasks.list()).filter(({ status }) => status === 'completed');
  const fixes = new Map<string, number>();
  for (const { id, status, taskId, pushedAsOf } of pull.news) {
    const task = done.find((one) => one.id === taskId);
    if (!task) continue;
    const { completedAt = 0 } = progressOf(task);
    const hasLandedAgain = pushedAsOf !== undefined && pushedAsOf !== completedAt;
    if (status === 'handed' || hasLandedAgain) fixes.set(id, completedAt);
  }
  return fixes.size > 0 ? { pull, fixes } : undefined;
}

/** A team's commits ran no `pre-commit`, so that comes first. */
export async function push(user: UserEnvironment, merge: Merge, job: Job): Promise<void> {
  const { repo, plan, team } = merge;
  const { branch, into, tip } = plan;
  const { remote } = await destinationOf(repo.root, branch, into);
  const commit = team
    ? await passHook(repo, plan, hookWorktreeFor(user, merge, job), job.signal)
    : tip;
  const store = storeOf(user, merge);
  const record = async (pushed?: string): Promise<unknown> =>
    store?.config.update((config) => ({ ...config, pushed }));
  // First, so that no crash leaves pushed work open to being rewritten.
  await record(commit);
  await pushCommit(repo.root, { remote, commit, branch }, job.signal).catch(
    async (error: unknown) => {
      if (!job.signal.aborted) await record(team?.pushed);
      throw error;
    },
  );
  const due = store && (await landedFixes(store));
  // If the branch has moved, one of them may have landed since, and the next push settles all.
  if (!due || (await resolveCommit(repo.root, branchRef(branch))) !== commit) return;
  await store.pullRequest.update(due.pull.url, (pull) => {
    const news = pull.news.map((one): News => {
      const pushedAsOf = due.fixes.get(one.id);
      return pushedAsOf === undefined ? one : { ...one, status: 'pushed', pushedAsOf };
    });
    return withProblem({ ...pull, news }, 'push', undefined);
  });
}

/** Pushes the branch, and gives the address of its pull request. A team's is followed from then on. */
export async function publish(
  user: UserEnvironment,
  merge: Merge,
  text: { title?: string; body?: string },
  job: Job,
): Promise<string> {
  const { root } = merge.repo;
  const { branch, into, tip } = merge.plan;
  if ((await resolveCommit(root, branchRef(branch))) !== tip) {
    throw new KumikiError('invalid', `${branch} is not a local branch: make one to push.`);
  }
  const { forkOwner } = await destinationOf(root, branch, into);
  const options = { cwd: root, signal: job.signal };
  // Asked first, so that nothing is pushed if gh is missing or not signed in.
  const query = ['pr', 'list', `--head=${branch}`, `--base=${into}`, '--json=url', '--jq=.[].url'];
  const open = await gh(query, options);
  const proposed = splitMessage((await storyOf(user.home, merge)).message);
  await push(user, merge, job);

  const followed = storeOf(user, merge);
  const { title = proposed.title, body = proposed.body } = text;
  const issue = followed && merge.team?.issue;
  const head = forkOwner ? `${forkOwner}:${branch}` : branch;
  const create = ['pr', 'create', `--head=${head}`, `--base=${into}`, `--title=${title}`];
  const whole = paragraphs(body, issue && `Closes ${issue.url}`);
  const said = open || (await gh([...create, '--body-file=-'], options, whole));
  const url = said.split('\n').at(-1) ?? '';
  await followed?.pullRequest.open(url, into);
  return url;
}
