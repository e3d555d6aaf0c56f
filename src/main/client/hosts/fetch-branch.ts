import type { Call } from '../../../shared/contract';
import { fetchedBranch } from '../../../shared/names';
import { openAndRecover } from '../../git/open';
import { commitsToOffer, receivePack, requirePackFits } from '../../git/pack';
import { setRef } from '../../git/refs';
import { remoteStream } from './remote-stream';

/**
 * Brings a team's branch from a host into a clone on this machine. It changes one remote-tracking
 * branch, whose name the host has no say in, and no branch or file of the user's.
 */
export async function fetchTeamBranch(
  call: Call,
  { host, team, name = team, clone }: { host: string; team: string; name?: string; clone: string },
): Promise<{ repo: string; branch: string; commit: string }> {
  const { root } = await openAndRecover(clone);
  const { tip, stream } = await call('team.pack', { team, have: await commitsToOffer(root) });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of remoteStream(call, stream) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    requirePackFits((size += chunk.length));
  }
  await receivePack(root, Buffer.concat(chunks), tip);
  const branch = fetchedBranch(host, name);
  await setRef(root, `refs/remotes/${branch}`, tip);
  return { repo: root, branch, commit: tip };
}
