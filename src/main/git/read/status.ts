import { rawFields, rawInput, rawPath, shown } from '../names';
import { branchRef } from '../refs';
import { configFlags, git, gitRawFields } from '../run';
import { withTempIndex, type GitOnIndex } from '../temp-index';
import { filterAsync } from '../paths';
import { exists } from '../../store/files';

/** Every name in this file is raw: see names.ts. */
export interface FileEntry {
  mode: string;
  id: string;
  name: string;
}

export interface IndexEntry extends FileEntry {
  /** assume-unchanged or skip-worktree, which make `git status` blind to it. */
  hidden: boolean;
  /** skip-worktree, which is also how a sparse checkout leaves a file out. */
  skipped: boolean;
}

export interface CheckoutStatus {
  /** `ref` is the full name of its branch, as text, or `HEAD` when detached. */
  head: { commit: string; ref: string };
  /** `record` holds the modes and the ids in HEAD and in the index. */
  changed: { name: string; record: string }[];
  /** A nested repository is one entry that ends in a slash. */
  untracked: string[];
  /** So is an ignored folder. */
  ignored: string[];
  /** git's words for each folder that it could not open, and so left out. */
  unopened: string[];
}

export const GITLINK = '160000';

/** Settings with which git would trust less than it can see. */
const THOROUGH = ['core.trustctime=true', 'core.checkStat=default', 'core.untrackedCache=false'];
const FIELDS_BEFORE_NAME: Partial<Record<string, number>> = { '1': 8, u: 10 };
/** git exits 0 all the same, so this warning is the only sign. */
const UNOPENED = /(?<=^warning: )could not open directory .*/gm;

/** Every flag is spelled out, since settings change the defaults. Submodules are not entered. */
export async function readStatus(cwd: string, settings: string[] = []): Promise<CheckoutStatus> {
  const args = [
    ...configFlags([...THOROUGH, ...settings]),
    'status',
    '--porcelain=v2',
    '--branch',
    '--no-ahead-behind',
    '-z',
    '--no-renames',
    '--untracked-files=all',
    '--ignored=matching',
    '--ignore-submodules=dirty',
  ];
  const { bytes, stderr } = await git(cwd, args, { env: { LANGUAGE: 'en' } });
  const unopened = stderr.match(UNOPENED) ?? [];
  const records = rawFields(bytes);
  const status: CheckoutStatus = {
    head: headIn(records),
    changed: [],
    untracked: [],
    ignored: [],
    unopened,
  };
  for (const record of records) {
    const kind = record.charAt(0);
    const fields = record.split(' ');
    const name = fields.slice(FIELDS_BEFORE_NAME[kind] ?? 1).join(' ');
    if (kind === '?') status.untracked.push(name);
    else if (kind === '!') status.ignored.push(name);
    else if (kind !== '#') status.changed.push({ name, record });
  }
  return status;
}

function headIn([oid = '', head = '']: string[]): CheckoutStatus['head'] {
  const branch = shown(head.slice('# branch.head '.length));
  const ref = branch === '(detached)' ? 'HEAD' : branchRef(branch);
  return { commit: oid.slice('# branch.oid '.length), ref };
}

export async function countUncommitted(cwd: string): Promise<number> {
  const { changed, untracked } = await readStatus(cwd);
  return changed.length + untracked.length;
}

export async function readIndex(cwd: string, env?: Record<string, string>): Promise<IndexEntry[]> {
  return (await gitRawFields(cwd, ['ls-files', '-z', '-v', '--stage'], { env })).map((record) => {
    const [tag = '', mode = '', id = ''] = record.split(' ', 3);
    const name = record.slice(record.indexOf('\t') + 1);
    return { mode, id, name, hidden: /[a-zS]/.test(tag), skipped: /s/i.test(tag) };
  });
}

/** Input for `update-index --index-info`. */
export const indexRecord = ({ mode, id, name }: FileEntry): string => `${mode} ${id}\t${name}`;

/** The record that takes a name out of the index. `anyId` gives the length of an id. */
export const removalRecord = (name: string, anyId: string): string =>
  indexRecord({ mode: '0', id: '0'.repeat(anyId.length), name });

/** Runs git on an index that holds only `entries`, with no flags and no cached times. */
export function withIndexOf<T>(
  cwd: string,
  entries: FileEntry[],
  settings: string[],
  use: (run: GitOnIndex) => Promise<T>,
): Promise<T> {
  const fillAndUse = async (run: GitOnIndex): Promise<T> => {
    await run(['update-index', '-z', '--index-info'], rawInput(entries.map(indexRecord)));
    return use(run);
  };
  return withTempIndex(cwd, fillAndUse, settings);
}

/** The entries whose working file is missing or is something else, judged by its content. */
export async function differingFrom(
  cwd: string,
  entries: FileEntry[],
  settings: string[] = [],
): Promise<string[]> {
  if (entries.length === 0) return [];
  return withIndexOf(cwd, entries, settings, async (run) => {
    await run(['update-index', '-q', '--refresh']);
    const { bytes } = await run(['diff-files', '-z', '--name-only', '--ignore-submodules=all']);
    return rawFields(bytes);
  });
}

/** The entries with an edit that `git status` does not show. */
export async function hiddenEdits(
  folder: string,
  index: IndexEntry[],
  settings: string[] = [],
): Promise<string[]> {
  const flagged = await filterAsync(
    index.filter(({ hidden }) => hidden),
    async ({ name, skipped }) => !skipped || (await exists(rawPath(folder, name))),
  );
  return differingFrom(folder, flagged, settings);
}
