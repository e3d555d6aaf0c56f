/** Carries a branch from one clone to another as bytes, so that no git has to reach the other's machine. */
import { KumikiError, messageOf } from '../../shared/errors';
import { exactBranch, resolveCommit } from './refs';
import { git, gitLines } from './run';

/** Both ends hold the pack in memory. */
const MOST_PACK_BYTES = 500e6;
const NEWEST_COMMITS = 2000;

export function requirePackFits(bytes: number): void {
  if (bytes < MOST_PACK_BYTES) return;
  throw new KumikiError(
    'refused',
    `This clone lacks over ${MOST_PACK_BYTES / 1e6} MB of the branch: bring it up to date with "git fetch" first.`,
  );
}

/** The newest commits, and the first ones, which every whole clone shares. */
export async function commitsToOffer(cwd: string): Promise<string[]> {
  const list = (limit: string): Promise<string[]> =>
    gitLines(cwd, ['rev-list', limit, 'HEAD', '--branches', '--remotes', '--']);
  return (
    await Promise.all([list(`--max-count=${NEWEST_COMMITS}`), list('--max-parents=0')])
  ).flat();
}

/** What `branch` holds beyond `have`, the commits of another clone. */
export async function packBranch(
  cwd: string,
  branch: string,
  have: string[],
): Promise<{ tip: string; pack: Buffer }> {
  const tip = await exactBranch(cwd, branch);
  if (!tip) throw new KumikiError('not_found', `There is no branch ${branch} in ${cwd} any more.`);
  const known = await gitLines(cwd, ['cat-file', '--batch-check=%(objectname)'], {
    input: have.join('\n'),
  });
  const shared = known.filter((line) => !line.endsWith(' missing'));
  if (shared.length === 0) {
    throw new KumikiError(
      'invalid',
      `That clone shares no commit with ${cwd}: choose a clone of the same repository.`,
    );
  }
  const { bytes } = await git(cwd, ['pack-objects', '--revs', '--stdout', '--thin', '--quiet'], {
    input: `${[tip, ...shared.map((id) => `^${id}`)].join('\n')}\n`,
    limit: MOST_PACK_BYTES,
  });
  requirePackFits(bytes.length);
  return { tip, pack: bytes };
}

/**
 * Takes in a pack from a sender that is not trusted. Unlike a bundle, it names no ref and no place.
 * git checks each object, and refuses one that would write into `.git` or outside the checkout; then
 * all that `tip` needs must be there.
 */
export async function receivePack(cwd: string, pack: Buffer, tip: string): Promise<void> {
  try {
    await git(cwd, ['index-pack', '--stdin', '--fix-thin', '--strict'], { input: pack });
    if ((await resolveCommit(cwd, tip)) !== tip) throw new Error(`${tip} is not a commit in it`);
    await git(cwd, ['rev-list', '--objects', '--quiet', tip, '--not', '--all', '--']);
  } catch (error) {
    throw new KumikiError(
      'git',
      `What arrived failed git's checks, so nothing was fetched: ${messageOf(error)}`,
    );
  }
}
