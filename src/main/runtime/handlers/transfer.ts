import { Readable } from 'node:stream';
import type { Handlers } from '../../../shared/contract';
import type { transferContract } from '../../../shared/contract/git/transfer';
import { packBranch } from '../../git/pack';
import { listFolders } from '../../repo/folders';
import type { Directory } from '../../views/directory';
import type { Caller } from '../caller';

const CHUNK_BYTES = 1 << 20;

function* inChunks(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}

export function transferHandlers(teams: Directory): Handlers<typeof transferContract, Caller> {
  return {
    'folder.list': ({ path }) => listFolders(path),
    'team.pack': async ({ team, have }, { streams }) => {
      const { repo, branch } = await teams.configOf(team);
      const { tip, pack } = await packBranch(repo, branch, have);
      return { tip, stream: streams.add(Readable.from(inChunks(pack))) };
    },
    'stream.read': async ({ stream }, { streams }) =>
      (await streams.read(stream))?.toString('base64') ?? null,
    'stream.write': ({ stream, data }, { streams }) =>
      streams.write(stream, data === null ? undefined : Buffer.from(data, 'base64')),
    'stream.close': ({ stream }, { streams }) =>
      Promise.resolve().then(() => streams.close(stream)),
  };
}
