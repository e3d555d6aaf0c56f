import { join } from 'node:path';
import { namesIn, stampOf, statOf } from '../../store/files';
import { readHead } from '../commit/commit-all';
import { git } from '../run';
import type { Agreed, PrivateFolder } from './folder';

interface Refs {
  head: Agreed['head'];
  /** In the form of `packed-refs`. */
  refs: string;
}

/** Where either of git's formats keeps refs, in the repository's git folder and in a worktree's. */
const STORES = ['HEAD', 'refs', 'packed-refs', 'reftable'];

/** A worktree's HEAD and refs. Every command needs them, so git is asked only after a change. */
export class RealRefs {
  #last?: Refs & { stamp?: string };

  async read(folder: PrivateFolder): Promise<Refs> {
    // Taken first, so that a change while git reads shows next time.
    const stamp = await stampOfRefs(folder);
    if (stamp !== undefined && stamp === this.#last?.stamp) return this.#last;
    const { worktree } = folder;
    const [{ ref, commit }, refs] = await Promise.all([readHead(worktree), listRefs(worktree)]);
    this.#last = { stamp, head: { ref, commit }, refs };
    return this.#last;
  }
}

/** The user's stash and Kumiki's own refs are no command's business. */
async function listRefs(cwd: string): Promise<string> {
  const { bytes } = await git(cwd, ['for-each-ref', '--format=%(objectname) %(refname)']);
  return bytes.toString('latin1').replace(/^\w+ refs\/(stash|kumiki\/.*)\n/gm, '');
}

/** Undefined while a file is too young to tell. A folder's stamp covers the names in it. */
async function stampOfRefs({ common, admin }: PrivateFolder): Promise<string | undefined> {
  const unlisted = join(common, 'refs', 'kumiki');
  const stampsAt = async (path: string): Promise<(string | undefined)[]> => {
    const stats = path === unlisted ? undefined : await statOf(path);
    if (!stats) return [];
    const names = stats.isDirectory() ? await namesIn(path) : [];
    const below = await Promise.all(names.map((name) => stampsAt(join(path, name))));
    return [stampOf(stats), ...below.flat()];
  };
  const paths = [common, admin].flatMap((gitDir) => STORES.map((name) => join(gitDir, name)));
  const stamps = (await Promise.all(paths.map(stampsAt))).flat();
  return stamps.includes(undefined) ? undefined : stamps.join();
}
