/** Finds leftovers without writing any object. Names are raw: see names.ts. */
import { mapLimited } from '../../lib/concurrency';
import { copiedNames } from '../worktree/fill';
import { dependencyFolders, isSecretsFile, SIZE_LIMIT, type Leftover } from './leftover-kinds';
import { parentsOf, rawInput, rawPath, shown, splitRecord } from '../names';
import { entryAt } from '../paths';
import { git, gitLines, gitRawFields, gitText } from '../run';
import { versionsWritten } from '../read/changes';

/** Where the files that are judged lie: in a worktree, or in commits. */
interface Source {
  names: string[];
  sizeOf: (name: string) => Promise<number>;
  idOf: (name: string) => Promise<string | undefined>;
}

/**
 * The leftovers in a checkout, staged, committed or neither. What one of the `known` commits holds
 * is not new; the first is the one that the work started from. `written` has the files that differ
 * from that one, if the caller knows them.
 */
export async function findLeftovers(
  cwd: string,
  known: string[],
  written?: string[],
): Promise<Leftover[]> {
  const changed = ['--name-only', '--diff-filter=d', '--ignore-submodules=all', known[0] ?? 'HEAD'];
  const [tracked, others, copied] = await Promise.all([
    written ?? gitRawFields(cwd, ['diff-index', '-z', ...changed, '--']),
    written ? [] : gitRawFields(cwd, ['ls-files', '-z', '--others', '--exclude-standard']),
    copiedNames(cwd),
  ]);
  const names = new Set([...tracked, ...others]);
  for (const name of copied) names.delete(name);
  return judge(cwd, known, {
    names: [...names],
    sizeOf: async (name) => (await entryAt(rawPath(cwd, name)))?.size ?? 0,
    idOf: (name) => gitText(cwd, ['hash-object', '--', shown(name)], { ok: [128] }),
  });
}

/** The leftovers in any commit that `commit` reaches and none of `known` does. */
export async function leftoversInCommits(
  cwd: string,
  commit: string,
  known: string[],
): Promise<Leftover[]> {
  const versions = await versionsWritten(cwd, commit, known);
  if (versions.length === 0) return [];
  const input = versions.map(({ id }) => `${id}\n`).join('');
  const sizes = await gitLines(cwd, ['cat-file', '--batch-check=%(objectsize)'], { input });
  const largest = new Map<string, { id: string; size: number }>();
  for (const [at, { name, id }] of versions.entries()) {
    const size = /^\d+$/.test(sizes[at] ?? '') ? Number(sizes[at]) : 0;
    if (size >= (largest.get(name)?.size ?? 0)) largest.set(name, { id, size });
  }
  for (const name of await copiedNames(cwd)) largest.delete(name);
  return judge(cwd, known, {
    names: [...largest.keys()],
    sizeOf: (name) => Promise.resolve(largest.get(name)?.size ?? 0),
    idOf: (name) => Promise.resolve(largest.get(name)?.id),
  });
}

/** Puts the index back to `commit` for these. The files stay. */
export async function unstage(
  cwd: string,
  leftovers: Leftover[],
  commit: string,
  env?: Record<string, string>,
): Promise<void> {
  if (leftovers.length === 0) return;
  const from = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  const flags = ['-c', 'core.splitIndex=false', '--literal-pathspecs'];
  await git(cwd, [...flags, 'reset', '--quiet', '--no-refresh', ...from, commit], {
    input: rawInput(leftovers.map(({ name }) => name)),
    env,
  });
}

/** Once they have been moved away: a file that had only grown too large comes back as it was. */
export async function restoreTracked(cwd: string, leftovers: Leftover[]): Promise<void> {
  const large = leftovers.filter(({ kind }) => kind === 'large').map(({ name }) => name);
  if (large.length === 0) return;
  await git(cwd, ['checkout-index', '--quiet', '-z', '--stdin'], {
    input: rawInput(large),
    ok: [1],
  });
}

async function judge(cwd: string, known: string[], source: Source): Promise<Leftover[]> {
  let read: Promise<Known> | undefined;
  const before = (): Promise<Known> => (read ??= readKnown(cwd, known));

  const folderOf = dependencyFolders(source.names);
  const folders = new Set<string>();
  for (const folder of new Set(folderOf.values())) {
    if (!(await before()).sizes.has(folder)) folders.add(folder);
  }
  const rest = source.names.filter((name) => !folders.has(folderOf.get(name) ?? ''));
  const files = await mapLimited(rest, async (name): Promise<Leftover[]> => {
    if (name.endsWith('/')) return [{ name: name.slice(0, -1), kind: 'repository' }];
    if (isSecretsFile(name) && !(await before()).sizes.has(name)) {
      return [{ name, kind: 'secrets' }];
    }
    const size = await source.sizeOf(name);
    if (size <= SIZE_LIMIT) return [];
    const { sizes, ids } = await before();
    if ((sizes.get(name) ?? 0) > SIZE_LIMIT || ids.has((await source.idOf(name)) ?? '')) return [];
    // Of a file that Git LFS keeps, a commit holds only a pointer, which hides how large it was.
    const { stdout } = await git(cwd, ['check-attr', '-z', '--stdin', 'filter'], {
      input: rawInput([name]),
    });
    return stdout.endsWith('\0lfs\0') && sizes.has(name) ? [] : [{ name, kind: 'large', size }];
  });
  const whole = [...folders].map((name): Leftover => ({ name, kind: 'dependencies' }));
  return [...whole, ...files.flat()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

interface Known {
  /** Every file and folder, with its greatest size. */
  sizes: Map<string, number>;
  /** So that a large file which was only moved is not new. */
  ids: Set<string>;
}

async function readKnown(cwd: string, commits: string[]): Promise<Known> {
  const known: Known = { sizes: new Map(), ids: new Set() };
  for (const commit of new Set(commits)) {
    for (const record of await gitRawFields(cwd, ['ls-tree', '-r', '-z', '--long', commit])) {
      const [name, , , id = '', size] = splitRecord(record);
      known.ids.add(id);
      known.sizes.set(name, Math.max(Number(size) || 0, known.sizes.get(name) ?? 0));
      for (const parent of parentsOf(name)) known.sizes.set(parent, 0);
    }
  }
  return known;
}
