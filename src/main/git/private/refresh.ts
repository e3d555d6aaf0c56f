import { cp, mkdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { namesIn } from '../../store/files';
import { cryptFilters, encryptedFiles } from '../worktree/git-crypt';
import { rawInput, shown } from '../names';
import { branchRef } from '../refs';
import { git, gitRawFields, gitText } from '../run';
import { GITLINK, readIndex } from '../read/status';
import {
  type Agreed,
  indexStamp,
  withFolderLock,
  MERGE_FILES,
  type PrivateFolder,
  put,
  readAgreed,
  readPlainLine,
  readPlain,
  replace,
  writeAgreed,
} from './folder';
import { layOut, noticesOf } from './layout';
import type { RealRefs } from './real-refs';

export interface View {
  /** What the names of the team's branches start with, and the one that commands may move. */
  prefix: string;
  branch?: string;
  /** Files and folders of the worktree that commands cannot read, relative to it. */
  hidden: string[];
  /** Earlier versions of such files. */
  hiddenBlobs: string[];
}

/** What git keeps of a rebase and the like. It means nothing once HEAD was moved from outside. */
const OPERATION = /^(rebase-|sequencer$|BISECT_|AUTO_MERGE$|(CHERRY_PICK|REVERT|REBASE)_HEAD$)/;
const NOTICE = 'A deny rule hides this file.\n';
const EMPTY_BLOB = /^(e69de29bb2d1d643|473a0f4c3be8a936)/;
const SHA256_LENGTH = 64;

/** To move a branch git must write beside it, so its neighbours are put back each time. */
export function branchFolder({ root }: PrivateFolder, prefix: string): string {
  return resolve(root, branchRef(prefix));
}

/** Makes the private folder show what the real one holds now. Take in its changes first. */
export function refreshPrivate(folder: PrivateFolder, view: View, real: RealRefs): Promise<void> {
  return withFolderLock(folder, async () => {
    const { worktree, admin, gitDir, common } = folder;
    const [agreed, { head, refs }, filters, mergeHead] = await Promise.all([
      readAgreed(folder),
      real.read(folder),
      cryptFilters(worktree, common),
      readPlainLine(join(admin, 'MERGE_HEAD')),
    ]);
    const { ref, commit } = head;
    await layOut(folder, { sha256: commit.length === SHA256_LENGTH, filters, hidden: view.hidden });

    const hasMoved = !isDeepStrictEqual(agreed?.head, head);
    for (const name of hasMoved ? await namesIn(gitDir) : []) {
      if (OPERATION.test(name)) await put(folder, join(gitDir, name), undefined);
    }
    for (const name of hasMoved || agreed?.mergeHead !== mergeHead ? MERGE_FILES : []) {
      await put(folder, join(gitDir, name), await readPlain(join(admin, name)));
    }
    await put(folder, join(gitDir, 'HEAD'), ref === 'HEAD' ? `${commit}\n` : `ref: ${ref}\n`);

    const index = await refreshIndex(folder, agreed, view, filters);
    const packed = refs + (await replaceRefs(folder, index.replaced));
    await put(folder, join(gitDir, 'packed-refs'), Buffer.from(packed, 'latin1'));
    const branch = await dropLooseRefs(folder, view, refs);

    const now = { loose: branchRef(view.prefix), branch, head, mergeHead, ...index };
    const asStored = (state?: Agreed): unknown => JSON.parse(JSON.stringify(state ?? null));
    if (!isDeepStrictEqual(asStored(now), asStored(agreed))) await writeAgreed(folder, now);
  });
}

/** The commit that `ref` has in the text of a `packed-refs`. */
export function packedRef(packed: string, ref: string): string | undefined {
  const end = packed.indexOf(` ${Buffer.from(ref).toString('latin1')}\n`);
  return end < 0 ? undefined : packed.slice(packed.lastIndexOf('\n', end) + 1, end);
}

async function dropLooseRefs(
  folder: PrivateFolder,
  { prefix, branch }: View,
  refs: string,
): Promise<Agreed['branch']> {
  const loose = branchFolder(folder, prefix);
  await mkdir(loose, { recursive: true });
  for (const name of await namesIn(loose)) {
    if (!name.endsWith('.lock')) await put(folder, join(loose, name), undefined);
  }
  if (branch === undefined) return undefined;
  const ref = branchRef(branch);
  const commit = packedRef(refs, ref);
  return commit ? { ref, commit } : undefined;
}

type IndexState = Pick<Agreed, 'realIndex' | 'privateIndex' | 'masks' | 'replaced'>;

/** git is told to pass over the files that it cannot read or encrypt, so none seems changed. */
async function refreshIndex(
  folder: PrivateFolder,
  agreed: Agreed | undefined,
  { hidden, hiddenBlobs }: View,
  filters: string[],
): Promise<IndexState> {
  const { worktree, admin, gitDir, root } = folder;
  const isMasked = hidden.length + hiddenBlobs.length + filters.length > 0;
  const masks = isMasked ? JSON.stringify([hidden, filters, hiddenBlobs.length]) : '';
  const [realIndex, privateIndex] = await Promise.all([indexStamp(admin), indexStamp(gitDir)]);
  const stamps = { realIndex, privateIndex, masks };
  if (Object.entries(stamps).every(([key, now]) => agreed?.[key as keyof Agreed] === now)) {
    return { ...stamps, replaced: agreed?.replaced ?? [] };
  }

  const draft = join(root, 'draft-index');
  await rm(`${draft}.lock`, { force: true });
  // It keeps its time, by which git spots same-second edits.
  await cp(join(admin, 'index'), draft, { preserveTimestamps: true });
  const entries = isMasked ? await readIndex(worktree) : [];
  const isHidden = ({ name }: { name: string }): boolean =>
    hidden.some((path) => `${shown(name)}/`.startsWith(`${path}/`));
  const covered = entries.filter(isHidden);
  const skipped = [
    ...covered.map(({ name }) => name),
    ...(await encryptedFiles(worktree, filters)),
  ];
  const isSplit = (await namesIn(admin)).some((name) => name.startsWith('sharedindex.'));
  if (skipped.length > 0 || isSplit) {
    // A file in conflict cannot be marked.
    const unmerged = new Set(await unmergedNames(worktree));
    await git(worktree, ['update-index', '--no-split-index', '--skip-worktree', '-z', '--stdin'], {
      env: { GIT_INDEX_FILE: draft },
      input: rawInput(skipped.filter((name) => !unmerged.has(name))),
    });
  }
  await put(folder, folder.agreedIndex, await readPlain(draft));
  await replace(join(gitDir, 'index'), draft);

  // Content that an open file has too is no secret, and git must be able to check that file out.
  const open = new Set(entries.filter((entry) => !isHidden(entry)).map(({ id }) => id));
  const blobs = covered.filter(({ mode }) => mode !== GITLINK).map(({ id }) => id);
  const replaced = [...new Set([...blobs, ...hiddenBlobs])].filter(
    (id) => !open.has(id) && !EMPTY_BLOB.test(id),
  );
  return { ...stamps, privateIndex: await indexStamp(gitDir), replaced };
}

function unmergedNames(cwd: string): Promise<string[]> {
  const args = ['diff-files', '-z', '--name-only', '--diff-filter=U', '--ignore-submodules=all'];
  return gitRawFields(cwd, args);
}

/** With these, `git show`, `log -p`, `grep` and `archive` give a notice for each of the blobs. */
async function replaceRefs(folder: PrivateFolder, blobs: string[]): Promise<string> {
  if (blobs.length === 0) return '';
  const notice = await gitText(folder.worktree, ['hash-object', '-w', '--stdin'], {
    input: NOTICE,
    env: { GIT_OBJECT_DIRECTORY: noticesOf(folder) },
  });
  return blobs.map((id) => (id === notice ? '' : `${notice} refs/replace/${id}\n`)).join('');
}
