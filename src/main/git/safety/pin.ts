/** A commit that waits for a check or a hook has no branch yet, so a ref keeps `git gc` from it. */
import { writeBesideGc } from './gc';
import { isWhole } from './pruned';
import { deleteRefsIn, updateRefs } from '../refs';
import { gitLines } from '../run';
import type { Repository } from '../repository';

const PINS = 'refs/kumiki/pins';

/** Pins, under `holder`, the commit that `build` makes on top of `base`, if it makes one. */
export function buildPinned<T>(
  repo: Repository,
  { holder, base }: { holder: string; base: string },
  build: () => Promise<T>,
  commitOf: (built: T) => string | undefined,
): Promise<T> {
  const { root } = repo;
  let commit: string | undefined;
  return writeBesideGc(repo.commonDir, {
    write: async () => {
      commit = undefined;
      const built = await build();
      commit = commitOf(built);
      if (commit) await pinAll(repo, holder, [commit]);
      return built;
    },
    survived: async () => commit === undefined || isWhole(root, commit, base),
    undo: async () => {
      if (commit) await updateRefs(root, [`delete ${PINS}/${holder}/${commit}`]);
    },
  });
}

/** The holder of what take-backs have left of a team's branch. It lasts as long as the team. */
export const takenBackPins = (branch: string): string => `taken-back/${branch}`;

/** The same for a teammate's own commits, once they have landed as one. */
export const joinedPins = (branch: string): string => `joined/${branch}`;

/** Those of `commits` that neither kind of lasting pin holds. */
export async function unpinnedAmong({ root }: Repository, commits: string[]): Promise<Set<string>> {
  if (commits.length === 0) return new Set();
  const pins = [takenBackPins, joinedPins].map((holder) => `--glob=${PINS}/${holder('*')}`);
  const input = `${commits.join('\n')}\n`;
  return new Set(await gitLines(root, ['rev-list', '--stdin', '--not', ...pins], { input }));
}

export async function pinAll(
  { root }: Repository,
  holder: string,
  commits: string[],
): Promise<void> {
  const lines = [...new Set(commits)].map((id) => `update ${PINS}/${holder}/${id} ${id}`);
  await updateRefs(root, lines);
}

/** Also those that a crash left. */
export function unpinAll({ root }: Repository, holder: string): Promise<void> {
  return deleteRefsIn(root, `${PINS}/${holder}/`);
}
