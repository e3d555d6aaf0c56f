import { z } from 'zod';

/** An issue, a comment or a review. A deleted account is null. */
export const postSchema = z.object({
  id: z.number(),
  html_url: z.string(),
  user: z.object({ login: z.string() }).nullable(),
  body: z.string().nullish(),
  body_html: z.string().nullish(),
});
export type Post = z.infer<typeof postSchema>;

export const authorOf = ({ user }: Post): string => user?.login ?? 'ghost';

/** The images of a text that GitHub itself serves. It shows those of other sites through a proxy. */
export function imagesIn({ body_html: html }: Post, host: string): string[] {
  return [...(html ?? '').matchAll(/<img\s(?:[^>]*?\s)?src="([^"]+)"/g)]
    .map(([, source = '']) => source.replaceAll('&amp;', '&'))
    .filter((source) => {
      if (!URL.canParse(source)) return false;
      const url = new URL(source);
      if (url.protocol === 'https:' && url.hostname.endsWith('.githubusercontent.com')) return true;
      // gh sends the user's token there, so the text's author may pick no other path.
      const isUpload = /^\/(user-attachments|storage\/user|user)\//.test(url.pathname);
      return isUpload && [host, `media.${host}`].includes(url.host) && url.protocol === 'https:';
    });
}
