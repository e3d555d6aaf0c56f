import { z } from 'zod';
import { isBlank, paragraphs } from '../../lib/text';
import type { GitHub } from '../github/api';
import { authorOf, type Post, postSchema } from '../github/posts';
import type { Found } from './news';

/** A task's description must hold it. */
const TEXT_LENGTH = 80_000;
const HUNK_LINES = 4;

const reviewSchema = postSchema.extend({ state: z.string() });
const inlineSchema = postSchema.extend({
  pull_request_review_id: z.number().nullable(),
  in_reply_to_id: z.number().nullish(),
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  diff_hunk: z.string(),
});
type Inline = z.infer<typeof inlineSchema>;

/** With its place, its code and, for a reply, what was said before. */
function describeInline(comment: Inline, all: Inline[]): string {
  const { id, path, in_reply_to_id: thread, diff_hunk: hunk } = comment;
  const line = comment.line ?? comment.original_line;
  const earlier = all.filter((one) => thread && [one.id, one.in_reply_to_id].includes(thread));
  const code = hunk.split('\n').filter((one) => !one.startsWith('@@'));
  return [
    line ? `${path}:${line}` : path,
    ...code.slice(-HUNK_LINES).map((one) => `    ${one}`),
    ...[...earlier.filter((one) => one.id < id), comment].map(
      (one) => `${authorOf(one)}: ${one.body ?? ''}`,
    ),
  ].join('\n');
}

function found(post: Post, verb: string, sources: string[], whole: string): Found {
  const text =
    whole.length > TEXT_LENGTH ? `${whole.slice(0, TEXT_LENGTH)}\n[The rest is cut.]` : whole;
  return { kind: 'comment', title: `${authorOf(post)} ${verb}`, sources, text, url: post.html_url };
}

/** The comments that are not `known`. A review and its inline comments are one piece of news. */
export async function readComments(github: GitHub, known: Set<string>): Promise<Found[]> {
  const { number } = github;
  const general = await github.list(`issues/${number}/comments`, z.array(postSchema));
  // Reviews first: the comments of one that is listed are then all there.
  const reviews = await github.list(`pulls/${number}/reviews`, z.array(reviewSchema));
  const inline = await github.list(`pulls/${number}/comments`, z.array(inlineSchema));
  const fresh = inline.filter(({ id }) => !known.has(`inline:${id}`));

  const ofReview = (review: z.infer<typeof reviewSchema>): Found | [] => {
    const source = `review:${review.id}`;
    const comments = fresh.filter((one) => one.pull_request_review_id === review.id);
    const body = known.has(source) ? '' : (review.body ?? '');
    // A pending review is its author's draft.
    if (review.state === 'PENDING' || (isBlank(body) && comments.length === 0)) return [];
    const verbs: Record<string, string> = {
      CHANGES_REQUESTED: 'asked for changes',
      APPROVED: 'approved, with a comment',
    };
    return found(
      review,
      verbs[review.state] ?? 'commented on the code',
      [source, ...comments.map(({ id }) => `inline:${id}`)],
      paragraphs(body, ...comments.map((one) => describeInline(one, inline))),
    );
  };
  return [
    ...general
      .filter(({ id }) => !known.has(`comment:${id}`))
      .map((one) => found(one, 'commented', [`comment:${one.id}`], one.body ?? '')),
    ...reviews.flatMap(ofReview),
    ...fresh
      .filter((one) => one.pull_request_review_id === null)
      .map((one) =>
        found(one, 'commented on the code', [`inline:${one.id}`], describeInline(one, inline)),
      ),
  ];
}
