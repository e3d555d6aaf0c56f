/** The rules by which each thing that happens on a pull request is told once. */
import type { News, PullRequest } from '../../../shared/git/pull-request';

export type Found = Pick<News, 'sources' | 'kind' | 'title' | 'text' | 'url'>;

export const sourcesOf = ({ news }: PullRequest): Set<string> =>
  new Set(news.flatMap(({ sources }) => sources));

/** Another process may have told of some already. */
export function withNews(pull: PullRequest, found: Found[]): PullRequest {
  const known = sourcesOf(pull);
  const last = Number(pull.news.at(-1)?.id ?? 0);
  const fresh = found
    .filter(({ sources }) => sources.some((source) => !known.has(source)))
    .map((one, index): News => {
      return { ...one, id: String(last + index + 1), at: Date.now(), status: 'new' };
    });
  return { ...pull, news: [...pull.news, ...fresh] };
}

export function withChanged(
  pull: PullRequest,
  which: (news: News) => boolean,
  change: Partial<News>,
): PullRequest {
  return { ...pull, news: pull.news.map((one) => (which(one) ? { ...one, ...change } : one)) };
}

const PROBLEMS = {
  follow: 'Kumiki cannot follow the pull request',
  push: 'The fix has landed, but is not pushed',
};

/** A problem is told once for as long as it lasts, and again if it comes back. */
export function withProblem(
  pull: PullRequest,
  step: keyof typeof PROBLEMS,
  text: string | undefined,
): PullRequest {
  const isOfStep = ({ sources }: News): boolean => sources.includes(step);
  if (text === undefined) return withChanged(pull, isOfStep, { status: 'outdated', sources: [] });
  const told = { sources: [step], title: PROBLEMS[step], text, url: pull.url };
  return withChanged(withNews(pull, [{ ...told, kind: 'problem' }]), isOfStep, { text });
}
