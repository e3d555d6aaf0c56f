import type { Handlers } from '../../../shared/contract';
import type { attachmentContract } from '../../../shared/contract/attachments';
import { KumikiError } from '../../../shared/errors';
import { readTree } from '../../git/read/tree';
import { resolveNamed } from '../../git/refs';
import { imageIn } from '../../lib/image';
import type { Attachments } from '../../store/mail/attachments';
import type { Home } from '../../store/home';
import type { Directory } from '../../views/directory';

/** How long a file waits for the team whose goal it was attached to. */
const UPLOAD_MS = 30 * 24 * 3600 * 1000;

export function attachmentHandlers(
  home: Home,
  teams: Directory,
): Handlers<typeof attachmentContract> {
  const attachmentsOf = async (team?: string): Promise<Attachments> =>
    team === undefined ? home.uploads : (await teams.control(team)).attachments;

  return {
    'attachment.add': async ({ team, name, base64 }) => {
      const bytes = Buffer.from(base64, 'base64');
      if (bytes.toString('base64') !== base64) {
        throw new KumikiError('invalid', `The bytes of ${name} are not in base64.`);
      }
      await home.makeRoot();
      await home.uploads.removeOlderThan(Date.now() - UPLOAD_MS);
      return (await attachmentsOf(team)).add(name, bytes);
    },
    'attachment.show': async ({ team, id }) => {
      const { name, bytes } = await (await attachmentsOf(team)).get(id);
      const type = imageIn(bytes)?.type;
      const image = type && `data:${type};base64,${bytes.toString('base64')}`;
      return { name, bytes: bytes.length, image };
    },
    'repo.paths': async ({ repo, ref }) => {
      const commit = await resolveNamed(repo, ref);
      return commit ? [...(await readTree(repo, commit)).files.keys()] : [];
    },
  };
}
