import { commitTree } from '../commit/commit-all';
import { rawInput, shown, splitRecord } from '../names';
import { git, gitFields, gitRawFields, gitText } from '../run';
import { withTempIndex } from '../temp-index';
import { indexRecord, removalRecord } from './status';

interface TreeEntry {
  /** As `names.ts` holds it. */
  rawName: string;
  mode: string;
  id: string;
}

/** A commit's files, read from the repository and not from a checkout. */
export interface Tree {
  /** By path. Submodules are among them, and folders are not. */
  files: Map<string, TreeEntry>;
  /** The text of each, which is empty for what is no file. */
  read: (paths: string[]) => Promise<string[]>;
}

export async function readTree(cwd: string, commit: string): Promise<Tree> {
  const files = new Map<string, TreeEntry>();
  for (const record of await gitRawFields(cwd, ['ls-tree', '-r', '-z', '--full-tree', commit])) {
    const [rawName, mode = '', , id = ''] = splitRecord(record);
    files.set(shown(rawName), { rawName, mode, id });
  }
  const idOf = (path: string): string => files.get(path)?.id ?? 'missing';
  return { files, read: (paths) => readBlobs(cwd, paths.map(idOf)) };
}

/** Each name is an id or `COMMIT:PATH`. The text is empty for what is no file. */
export async function readBlobs(cwd: string, names: string[]): Promise<string[]> {
  if (names.length === 0) return [];
  // git would echo such a name if it is missing, and its answer could then not be split.
  const input = names.map((name) => (name.includes('\n') ? 'missing\n' : `${name}\n`)).join('');
  const { bytes } = await git(cwd, ['cat-file', '--batch'], { input });
  let at = 0;
  return names.map(() => {
    const end = bytes.indexOf('\n', at);
    const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)$/.exec(bytes.toString('latin1', at, end)) ?? [];
    at = end + 1;
    if (size === undefined) return '';
    const text = type === 'blob' ? bytes.toString('utf8', at, at + Number(size)) : '';
    at += Number(size) + 1;
    return text;
  });
}

/** A file is set to what another commit holds, gets a new text, or is removed. */
export type FileEdit = { path: string } & (
  { entry: TreeEntry } | { text: string } | { gone: true }
);

/** A child of `commit` with these edits, which no ref names. */
export async function commitEdits(
  cwd: string,
  commit: string,
  edits: FileEdit[],
  message: string,
): Promise<string> {
  const recordOf = async (edit: FileEdit): Promise<string> => {
    if ('entry' in edit) return indexRecord({ ...edit.entry, name: edit.entry.rawName });
    const name = Buffer.from(edit.path).toString('latin1');
    if ('gone' in edit) return removalRecord(name, commit);
    const id = await gitText(cwd, ['hash-object', '-w', '--stdin'], { input: edit.text });
    return indexRecord({ mode: '100644', id, name });
  };
  const tree = await treeWith(cwd, commit, await Promise.all(edits.map(recordOf)));
  return commitTree(cwd, { tree, parents: [commit], message });
}

/** The tree of `commit`, with these index records applied. */
export function treeWith(cwd: string, commit: string, records: string[]): Promise<string> {
  return withTempIndex(cwd, async (run) => {
    await run(['read-tree', commit]);
    await run(['update-index', '-z', '--index-info'], rawInput(records));
    return (await run(['write-tree'])).stdout.trim();
  });
}

/** `MODE ID STAGE<tab>PATH` for each entry of a worktree's index that the patterns match. */
export function indexEntries(worktree: string, patterns: string[]): Promise<string[]> {
  return gitFields(worktree, ['ls-files', '-z', '--stage', '--', ...patterns]);
}

/** False also for a submodule, whose files the commit does not hold. */
export async function holdsFolder(cwd: string, commit: string, folder: string): Promise<boolean> {
  const { stdout } = await git(cwd, ['cat-file', '-t', `${commit}:${folder}`], { ok: [128] });
  return stdout.trim() === 'tree';
}
