/** An attachment is a link in a text, so it goes wherever that text does. */
import { z } from 'zod';
import { formatSize } from '../format';
import { LIMITS } from '../limits';

export const imageTypeSchema = z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);
export type ImageType = z.infer<typeof imageTypeSchema>;

export const attachmentIdSchema = z.string().regex(/^[0-9a-f]{16}$/, 'That is no attachment’s id.');

export interface AttachmentLink {
  id: string;
  name: string;
}

const ADDRESS = /\battachment:([0-9a-f]{16})\b/g;
const LINK = /^\[([^[\]\n]+)\]\(attachment:([0-9a-f]{16})\)$/;

export const linkTo = ({ id, name }: AttachmentLink): string => `[${name}](attachment:${id})`;

/** Wherever they stand in it, each once. */
export const attachmentIdsIn = (text: string): string[] => [
  ...new Set([...text.matchAll(ADDRESS)].map(([, id = '']) => id)),
];

/** Each link is a paragraph at the end. */
export function withAttachments(text: string, links: AttachmentLink[]): string {
  return [...(text === '' ? [] : [text]), ...new Set(links.map(linkTo))].join('\n\n');
}

/** Undoes `withAttachments`. */
export function splitAttachments(whole: string): { text: string; links: AttachmentLink[] } {
  const parts = whole.split(/\n\n(?!\n)/);
  const links: AttachmentLink[] = [];
  for (;;) {
    const [, name, id] = LINK.exec(parts.at(-1) ?? '') ?? [];
    if (name === undefined || id === undefined) return { text: parts.join('\n\n'), links };
    links.unshift({ id, name });
    parts.pop();
  }
}

/** Why a file of this size cannot be attached, if so. */
export function sizeProblem(name: string, bytes: number): string | undefined {
  if (bytes === 0) return `${name} is empty, so there is nothing to attach.`;
  if (bytes <= LIMITS.attachmentBytes) return undefined;
  return `${name} is too large: an attachment holds at most ${formatSize(LIMITS.attachmentBytes)}.`;
}
