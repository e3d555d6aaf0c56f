import type { FileDiff } from '../../../shared/git/diff';
import { git } from '../run';
import { GITLINK } from './status';

export interface DiffTotals {
  files: number;
  added: number;
  removed: number;
}

interface Change extends FileDiff {
  /** git prints a file that became a link, or the reverse, as two patches. */
  patches: number;
  /** Of what it holds now. */
  id: string;
  /** It has become a link to a repository of its own. */
  newLink: boolean;
  /** It is now a symbolic link. */
  isSymlink?: true;
}

const FILE_PATCH_LIMIT = 500_000;
const TOTAL_PATCH_LIMIT = 10_000_000;
const CHANGES: Partial<Record<string, FileDiff['change']>> = {
  A: 'added',
  D: 'deleted',
  R: 'renamed',
};

/** Plumbing, so that the user's diff settings and external programs play no part. */
function diffTree(from: string, to: string, ...flags: string[]): string[] {
  return [
    'diff-tree',
    '-r',
    '-M',
    '--ignore-submodules=none',
    ...flags,
    '--end-of-options',
    from,
    to,
    '--',
  ];
}

export type ChangedFile = Omit<Change, 'patches' | 'patch'>;

/** Nothing if one of the commits has been collected. */
export async function pathsBetween(cwd: string, from: string, to: string): Promise<string[]> {
  const args = ['diff-tree', '-r', '-z', '--name-only', from, to];
  return (await git(cwd, args, { ok: [128] })).stdout.split('\0');
}

export function totalsOf(files: ChangedFile[]): DiffTotals {
  return {
    files: files.length,
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
  };
}

/** Every changed file. Patches past the limits are left out, and marked so. */
export async function diffFiles(cwd: string, from: string, to: string): Promise<FileDiff[]> {
  const [changes, { stdout, bytes }] = await Promise.all([
    changedFiles(cwd, from, to),
    git(cwd, ['-c', 'diff.suppressBlankEmpty=false', ...diffTree(from, to, '--patch')], {
      limit: TOTAL_PATCH_LIMIT,
    }),
  ]);
  const sections = stdout.split(/(?:^|(?<=\n))diff --git /).slice(1);
  if (bytes.length >= TOTAL_PATCH_LIMIT) sections.pop();
  let next = 0;
  return changes.map(({ patches, id, newLink, isSymlink, ...file }) => {
    const own = sections.slice(next, next + patches);
    next += patches;
    if (file.omitted) return file;
    const patch = own.map(hunksOf).join('');
    return own.length < patches || patch.length > FILE_PATCH_LIMIT
      ? { ...file, omitted: 'too-large' }
      : { ...file, patch };
  });
}

function hunksOf(section: string): string {
  const start = section.indexOf('\n@@ ');
  return start < 0 ? '' : section.slice(start + 1);
}

/** git prints every file's raw record, then every file's counts, in the same order. */
export async function changedFiles(cwd: string, from: string, to: string): Promise<Change[]> {
  const { stdout } = await git(cwd, diffTree(from, to, '-z', '--raw', '--numstat'));
  const fields = stdout.split('\0');
  let at = 0;
  const take = (): string => fields[at++] ?? '';

  const changes: Change[] = [];
  while (fields[at]?.startsWith(':')) {
    const [oldMode, newMode, , id = '', score = ''] = take().slice(1).split(' ');
    const status = score.charAt(0);
    changes.push({
      ...(status === 'R' && { oldPath: take() }),
      path: take(),
      change: CHANGES[status] ?? 'modified',
      id,
      added: 0,
      removed: 0,
      patches: status === 'T' ? 2 : 1,
      newLink: newMode === GITLINK && oldMode !== GITLINK,
      ...(newMode === '120000' && { isSymlink: true }),
    });
  }
  for (const change of changes) {
    const [added, removed] = take().split('\t');
    if (change.change === 'renamed') at += 2;
    if (added === '-') change.omitted = 'binary';
    else Object.assign(change, { added: Number(added), removed: Number(removed) });
  }
  return changes;
}
