import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import { shortRef } from '../../../shared/git/commit';
import type { PullRequest } from '../../../shared/git/pull-request';
import type { TeamConfig } from '../../../shared/team';
import { branchRef, holdsCommit } from '../../git/refs';
import { destinationOf, fetchBranch } from '../../git/remote';
import type { TeamStore } from '../../store/team-store';
import { type GitHub, Unavailable } from '../github/api';
import { readChecks } from './checks';
import { readComments } from './comments';
import { type Found, sourcesOf, withChanged, withNews, withProblem } from './news';

type Change = (pull: PullRequest) => PullRequest;

const pullSchema = z.object({
  state: z.enum(['open', 'closed']),
  merged: z.boolean(),
  head: z.object({ sha: z.string().regex(/^[0-9a-f]+$/) }),
});

/** Commits on the pull request that the team branch lacks, such as a suggestion that was applied. */
async function foreignCommits(
  { repo, branch }: TeamConfig,
  url: string,
  head: string,
): Promise<Found[]> {
  if (await holdsCommit(repo, branchRef(branch), head)) return [];
  const title = 'The pull request has commits that the team lacks';
  const text = `It is at ${shortRef(head)}. Nothing more can be pushed until ${branch} holds that.`;
  return [{ kind: 'commits', sources: [`commit:${head}`], title, text, url }];
}

async function read(
  github: GitHub,
  config: TeamConfig,
  before: PullRequest,
  signal: AbortSignal,
): Promise<Change> {
  const { state, merged, head } = await github.get(`pulls/${github.number}`, pullSchema);
  if (state === 'closed') {
    if (merged) {
      // From that the team knows that it is merged, and further work starts there.
      const { upstream } = await destinationOf(config.repo, config.branch, before.into);
      await fetchBranch(config.repo, upstream, before.into, signal);
    }
    return (pull) => ({
      ...withChanged(pull, ({ status }) => status === 'new', { status: 'outdated' }),
      state: merged ? 'merged' : 'closed',
    });
  }
  const known = sourcesOf(before);
  const checks = await readChecks(github, head.sha, known);
  const comments = await readComments(github, known);
  const commits = await foreignCommits(config, before.url, head.sha);
  const holding = [...checks.failing, ...commits.flatMap(({ sources }) => sources)];
  return (pull) => {
    const current = withChanged(
      { ...pull, state, checks: checks.counts },
      ({ kind, status, sources }) =>
        (kind === 'check' || kind === 'commits') &&
        status === 'new' &&
        sources.every((source) => known.has(source) && !holding.includes(source)),
      { status: 'outdated' },
    );
    return withNews(current, [...checks.found, ...comments, ...commits]);
  };
}

/** Asks GitHub, unless its rate limit forbids that, and stores what is new or what went wrong. */
export async function look(
  store: TeamStore,
  before: PullRequest,
  github: GitHub,
  signal: AbortSignal,
): Promise<void> {
  if (before.state === 'merged' || Date.now() < (before.unavailable?.until ?? 0)) return;
  const change = await read(github, await store.config.read(), before, signal).then(
    (found): Change =>
      (pull) => ({ ...withProblem(found(pull), 'follow', undefined), unavailable: undefined }),
    (error: unknown): Change => {
      if (signal.aborted || !(error instanceof KumikiError)) throw error;
      if (!(error instanceof Unavailable)) {
        return (pull) => withProblem(pull, 'follow', error.message);
      }
      return (pull) => ({ ...pull, unavailable: { reason: error.message, until: error.until } });
    },
  );
  await store.pullRequest.update(before.url, change);
}
