import { join } from 'node:path';
import { commitTree, KUMIKI_IDENTITY } from '../commit/commit-all';
import { rawFields, rawInput, shown } from '../names';
import { withTempFolder } from '../paths';
import { configFlags, git, gitText } from '../run';

export interface TreeEntry {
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
  const { bytes } = await git(cwd, ['ls-tree', '-r', '-z', '--full-tree', commit]);
  const files = new Map<string, TreeEntry>();
  for (const record of rawFields(bytes)) {
    const tab = record.indexOf('\t');
    const [mode = '', , id = ''] = record.slice(0, tab).split(' ');
    const rawName = record.slice(tab + 1);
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
export function commitEdits(
  cwd: string,
  commit: string,
  edits: FileEdit[],
  message: string,
): Promise<string> {
  const recordOf = async (edit: FileEdit): Promise<string> => {
    if ('entry' in edit) return `${edit.entry.mode} ${edit.entry.id}\t${edit.entry.rawName}`;
    const name = Buffer.from(edit.path).toString('latin1');
    if ('gone' in edit) return `0 ${'0'.repeat(commit.length)}\t${name}`;
    const id = await gitText(cwd, ['hash-object', '-w', '--stdin'], { input: edit.text });
    return `100644 ${id}\t${name}`;
  };
  return withTempFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    const plain = configFlags(['core.splitIndex=false', 'core.sparseCheckout=false']);
    const input = rawInput(await Promise.all(edits.map(recordOf)));
    await git(cwd, [...plain, 'read-tree', commit], { env });
    await git(cwd, [...plain, 'update-index', '-z', '--index-info'], { env, input });
    const tree = await gitText(cwd, [...plain, 'write-tree'], { env });
    return commitTree(cwd, { tree, parents: [commit], message, identity: KUMIKI_IDENTITY });
  });
}

/** `MODE ID STAGE<tab>PATH` for each entry of a worktree's index that the patterns match. */
export async function indexEntries(worktree: string, patterns: string[]): Promise<string[]> {
  const { stdout } = await git(worktree, ['ls-files', '-z', '--stage', '--', ...patterns]);
  return stdout.split('\0').filter(Boolean);
}
