import { z } from 'zod';
import { KumikiError, messageOf } from '../../../shared/errors';
import { splitAttachments, withAttachments } from '../../../shared/messages/attachments';
import type { TeamConfig } from '../../../shared/team';
import { openAndRecover } from '../../git/open';
import { imageIn } from '../../lib/image';
import { paragraphs } from '../../lib/text';
import type { Home } from '../../store/home';
import { GitHub } from './api';
import { gh } from './gh';
import { authorOf, imagesIn, postSchema } from './posts';

const MAX_IMAGES = 20;

const issueSchema = postSchema.extend({ title: z.string(), state: z.string() });

/**
 * A new team's goal. Anyone may have written an issue, so none of it goes into the goal, which is
 * the user's own word: its text and its screenshots are attached.
 */
export async function goalOf(
  home: Home,
  given: { repo: string; issue?: string; goal?: string },
): Promise<{ goal: string; issue?: TeamConfig['issue']; warnings: string[] }> {
  if (given.issue === undefined) {
    if (given.goal !== undefined) return { goal: given.goal, warnings: [] };
    throw new KumikiError('invalid', 'A team needs a goal or an issue.');
  }
  const options = { cwd: (await openAndRecover(given.repo)).root };
  const url = await gh(['issue', 'view', '--json=url', '--jq=.url', '--', given.issue], options);
  if (!/\/issues\/\d+$/.test(url)) {
    throw new KumikiError('invalid', `${url} is a pull request: name an issue.`);
  }
  const github = new GitHub(url, options);
  const { number } = github;
  const issue = await github.get(`issues/${number}`, issueSchema);
  const comments = await github.list(`issues/${number}/comments`, z.array(postSchema));
  const text = paragraphs(
    `# ${issue.title}`,
    `${url}, opened by ${authorOf(issue)}`,
    issue.body ?? '',
    ...comments.flatMap((comment) => [`## Comment by ${authorOf(comment)}`, comment.body ?? '']),
  );

  await home.makeRoot();
  const links = [await home.uploads.add(`issue-${number}.md`, Buffer.from(text))];
  const warnings = issue.state === 'open' ? [] : [`Issue #${number} is closed.`];
  const images = [...new Set([issue, ...comments].flatMap((post) => imagesIn(post, github.host)))];
  if (images.length > MAX_IMAGES) {
    warnings.push(`Only the first ${MAX_IMAGES} images of the issue are attached.`);
  }
  for (const [index, address] of images.slice(0, MAX_IMAGES).entries()) {
    try {
      const bytes = await github.download(address);
      // Anything else, such as a badge in SVG, is no screenshot.
      const extension = imageIn(bytes)?.type.replace('image/', '');
      const name = `issue-${number}-image-${index + 1}.${extension}`;
      if (extension) links.push(await home.uploads.add(name, bytes));
    } catch (error) {
      warnings.push(`Image ${index + 1} of the issue is not attached. ${messageOf(error)}`);
    }
  }
  const own = splitAttachments(given.goal ?? '');
  const words = paragraphs(`Resolve the attached issue, ${url}`, own.text.trim());
  const goal = withAttachments(words, [...links, ...own.links]);
  return { goal, issue: { url, title: issue.title }, warnings };
}
