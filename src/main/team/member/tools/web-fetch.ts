import { z } from 'zod';
import { teamTool, type TeamTool } from '../../../engines/engine';
import type { FetchAccess } from '../../../exec/web/fetch-page';
import { asInformation, paragraphs } from '../../../lib/text';

export const WEB_FETCH = 'web_fetch';
const PART_LENGTH = 40_000;

/** Every engine gets it with the team tools. Unlike those, it is judged. */
export const webFetch = (access: FetchAccess): TeamTool =>
  teamTool({
    name: WEB_FETCH,
    description:
      'Read a web page, such as documentation, as text. The user is asked about a domain that they have not allowed.',
    readOnly: true,
    input: z.object({
      url: z.string().min(1),
      offset: z.number().int().min(0).optional().describe('Where to go on in a long page'),
    }),
    async run({ url: address, offset = 0 }, { signal }) {
      const { fetchPage } = await import('../../../exec/web/fetch-page');
      const { url, text } = await fetchPage(address, access, signal);
      const end = offset + PART_LENGTH;
      return paragraphs(
        asInformation(`The page at ${url}`, text.slice(offset, end).toWellFormed()),
        end < text.length && `It has ${text.length} characters: go on with offset ${end}.`,
      );
    },
  });
