import { rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../shared/errors';
import { namesIn } from '../../store/files';
import { removeAbandonedLocks } from '../safety/abandoned-locks';
import { readHead } from '../commit/commit-all';
import { writeBesideGc } from '../safety/gc';
import { decryptCheckedOut } from '../worktree/git-crypt';
import {
  covers,
  type Leftover,
  leftoversAmong,
  listLeftovers,
  SIZE_LIMIT,
} from '../commit/leftover-kinds';
import { rawInput } from '../names';
import { locksIn } from '../paths';
import { missingAmong } from '../safety/pruned';
import { branchName, moveRef, resolveCommit } from '../refs';
import { git, gitRawFields } from '../run';
import { GITLINK, removalRecord } from '../read/status';
import {
  type Agreed,
  forgetAgreed,
  indexStamp,
  withFolderLock,
  MERGE_FILES,
  type PrivateFolder,
  privateFolderOf,
  put,
  readAgreed,
  readPlainLine,
  readPlain,
  writeAgreed,
} from './folder';
import { blobSizes, copyObjects, type NewObject, objectsOf } from './objects';
import { packedRef } from './refresh';

const COMMIT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const REASON = 'kumiki: from the sandbox';

/** What commands have changed of the refs. Whatever is absent is as it was. */
interface Moves {
  branch?: string;
  /** A commit, or the full name of the member's own branch. */
  head?: string;
  merge?: { heads: string[] };
}

/** By raw name: the records of `ls-files --stage`, several in a conflict. */
type Entries = Map<string, string[]>;

/** For a worktree whose commands a crash has ended. */
export async function recoverPrivate(worktree: string): Promise<void> {
  const folder = await privateFolderOf(worktree);
  const agreed = folder && (await readAgreed(folder));
  if (!folder || !agreed) return;
  const locks = await locksIn(folder.gitDir);
  if (agreed.branch) locks.push(join(folder.root, `${agreed.branch.ref}.lock`));
  await removeAbandonedLocks(locks);
  await takeIn(folder);
}

/**
 * Brings what commands did to the index, HEAD and the member's own branch into the real git folder.
 * Where that has changed too, it wins. Resolves to remarks on what seemed to work, and did not.
 */
export function takeIn(folder: PrivateFolder): Promise<string[]> {
  return withFolderLock(folder, async () => {
    const agreed = await readAgreed(folder);
    if (!agreed) return [];
    try {
      return await takeInSince(folder, agreed);
    } catch (error) {
      await forgetAgreed(folder);
      return [
        `What git did here could not be kept, and is undone. Your files are as you left them. ${messageOf(error)}`,
      ];
    }
  });
}

async function takeInSince(folder: PrivateFolder, agreed: Agreed): Promise<string[]> {
  const { worktree, admin, gitDir, common } = folder;
  const privateIndex = await indexStamp(gitDir);
  const { moves: wanted, remarks } = await readMoves(folder, agreed);
  const hasStaged = privateIndex !== agreed.privateIndex;
  if (!hasStaged && commitsOf(wanted).length === 0 && !wanted.head && !wanted.merge) return remarks;

  const index = await readPlain(join(gitDir, 'index'));
  if (!index) throw new Error('The index is gone.');
  const draft = join(folder.root, 'draft-index');
  await put(folder, draft, index);
  const [realIndex, head, real, before, now, committed] = await Promise.all([
    indexStamp(admin),
    readHead(worktree),
    entriesOf(worktree, join(admin, 'index')),
    entriesOf(worktree, folder.agreedIndex),
    entriesOf(worktree, draft),
    objectsOf(folder, commitsOf(wanted), agreed.head.commit),
  ]);
  const changes = differences(before, now);
  if (head.ref !== agreed.head.ref || head.commit !== agreed.head.commit) {
    if (changes.size + committed.length === 0) return remarks;
    throw new Error('HEAD was moved from outside meanwhile.');
  }
  const leftovers = await newLeftovers(folder, [...committed, ...blobsOf(changes)], real);
  const refused = leftovers.filter((one) => committed.some(({ name }) => covers([one], name)));
  const moves = refused.length > 0 ? {} : wanted;
  for (const name of changes.keys()) if (covers(leftovers, name)) changes.delete(name);

  const ids = idsOf([...(refused.length > 0 ? [] : committed), ...blobsOf(changes)]);
  await writeBesideGc(common, {
    write: async () => {
      await copyObjects(folder, ids);
      await stage(worktree, changes, agreed.head.commit);
      await move(folder, agreed, moves);
    },
    survived: async () => (await missingAmong(worktree, ids)).size === 0,
  });
  await decryptCheckedOut(worktree, common);

  if (refused.length > 0) {
    await forgetAgreed(folder);
    return [
      ...remarks,
      `Your commit ${commitsOf(wanted)[0]?.slice(0, 7)} was undone, as it adds ${listLeftovers(refused)}. Your files are as you left them. Delete that or add it to .gitignore. If it is meant to land, leave it uncommitted: completing the task will ask you.`,
    ];
  }
  const { ref, commit } = moves.branch || moves.head ? await readHead(worktree) : agreed.head;
  await rename(draft, folder.agreedIndex);
  await writeAgreed(folder, {
    ...agreed,
    branch: agreed.branch && { ...agreed.branch, commit: moves.branch ?? agreed.branch.commit },
    head: { ref, commit },
    mergeHead: moves.merge ? moves.merge.heads.join('\n') || undefined : agreed.mergeHead,
    privateIndex,
    realIndex: realIndex === agreed.realIndex ? await indexStamp(admin) : '',
    // A command may have dropped the marks on hidden files, so the next refresh sets them again.
    masks: '',
  });
  return remarks;
}

function commitsOf({ branch, head, merge }: Moves): string[] {
  return [branch ?? '', head ?? '', ...(merge?.heads ?? [])].filter((id) => COMMIT_ID.test(id));
}

async function readMoves(
  { root, gitDir }: PrivateFolder,
  { loose, branch, head, mergeHead }: Agreed,
): Promise<{ moves: Moves; remarks: string[] }> {
  const packed = (await readPlain(join(gitDir, 'packed-refs')))?.toString('latin1') ?? '';
  const commitOf = async (ref: string): Promise<string | undefined> => {
    const isLoose = `${dirname(ref)}/` === loose;
    const id =
      (isLoose ? await readPlainLine(join(root, ref)) : undefined) ?? packedRef(packed, ref);
    return id !== undefined && COMMIT_ID.test(id) ? id : undefined;
  };
  const moves: Moves = {};
  const remarks: string[] = [];
  const tip = branch && (await commitOf(branch.ref));
  if (tip !== branch?.commit) moves.branch = tip;
  for (const name of await namesIn(join(root, loose))) {
    if (loose + name === branch?.ref || name.endsWith('.lock')) continue;
    remarks.push(
      `Your change to ${branchName(loose + name)} was dropped: you can move only your task’s branch.`,
    );
  }

  const line = (await readPlainLine(join(gitDir, 'HEAD'))) ?? '';
  const now = line.replace(/^ref: /, '');
  if (now !== (head.ref === 'HEAD' ? head.commit : head.ref)) {
    // On any other branch the worktree is detached, so that the branch stays free.
    moves.head = now === branch?.ref || COMMIT_ID.test(now) ? now : await commitOf(now);
  }
  const merging = await readPlainLine(join(gitDir, 'MERGE_HEAD'));
  if (merging !== mergeHead) {
    moves.merge = { heads: merging?.split('\n').filter((id) => COMMIT_ID.test(id)) ?? [] };
  }
  return { moves, remarks };
}

async function entriesOf(cwd: string, index: string): Promise<Entries> {
  const env = { GIT_INDEX_FILE: index };
  const entries: Entries = new Map();
  for (const record of await gitRawFields(cwd, ['ls-files', '-z', '--stage'], { env })) {
    const name = record.slice(record.indexOf('\t') + 1);
    entries.set(name, [...(entries.get(name) ?? []), record]);
  }
  return entries;
}

/** The entries to set. A name with no record is to be removed. */
function differences(from: Entries, to: Entries): Entries {
  const changed = [...new Set([...from.keys(), ...to.keys()])].filter(
    (name) => from.get(name)?.join() !== to.get(name)?.join(),
  );
  return new Map(changed.map((name) => [name, to.get(name) ?? []]));
}

function blobsOf(entries: Entries): NewObject[] {
  return [...entries].flatMap(([name, records]) =>
    records
      .filter((record) => !record.startsWith(GITLINK))
      .map((record) => ({ id: record.split(' ')[1] ?? '', name })),
  );
}

/** What must not enter the repository before its author says that it is meant. */
async function newLeftovers(
  folder: PrivateFolder,
  objects: NewObject[],
  tracked: Entries,
): Promise<Leftover[]> {
  const named = objects.filter(({ name }) => name);
  const unknown = await missingAmong(folder.worktree, idsOf(named));
  const fresh = named.filter(({ id }) => unknown.has(id));
  const idBefore = (name: string): string => tracked.get(name)?.[0]?.split(' ')[1] ?? '';
  const sizes = await blobSizes(
    folder,
    fresh.flatMap(({ id, name }) => [id, idBefore(name)]).filter(Boolean),
  );
  const files = fresh.flatMap(({ id, name }) => {
    const size = sizes.get(id);
    return size === undefined ? [] : [{ name, size }];
  });
  return leftoversAmong(files).filter(({ kind, name }) => {
    if (kind === 'large') return (sizes.get(idBefore(name)) ?? 0) <= SIZE_LIMIT;
    return ![...tracked.keys()].some((known) => `${known}/`.startsWith(`${name}/`));
  });
}

const idsOf = (objects: NewObject[]): string[] => [...new Set(objects.map(({ id }) => id))];

/** Entry by entry, so that git checks each path, and no flag or cached time comes along. */
async function stage(cwd: string, changes: Entries, head: string): Promise<void> {
  if (changes.size === 0) return;
  const removals = [...changes.keys()].map((name) => removalRecord(name, head));
  const records = [...removals, ...[...changes.values()].flat()];
  await git(cwd, ['update-index', '-z', '--index-info'], { input: rawInput(records) });
  const flags = ['-q', '--unmerged', '--ignore-submodules', '--refresh'];
  await git(cwd, ['update-index', ...flags], { ok: [1] });
}

/** It may run twice. */
async function move(folder: PrivateFolder, agreed: Agreed, moves: Moves): Promise<void> {
  const { worktree, admin, gitDir } = folder;
  const { branch, head, merge } = moves;
  for (const name of merge ? MERGE_FILES : []) {
    const heads = merge?.heads.map((id) => `${id}\n`).join('');
    const content = name === 'MERGE_HEAD' ? heads : await readPlain(join(gitDir, name));
    await put(folder, join(admin, name), heads ? content : undefined);
  }
  if (branch && agreed.branch) {
    const { ref, commit } = agreed.branch;
    const moved = await moveRef(worktree, ref, branch, commit, REASON);
    if (!moved && (await resolveCommit(worktree, ref)) !== branch) {
      throw new Error(`${branchName(ref)} was moved from outside meanwhile.`);
    }
  }
  if (head) {
    const how = COMMIT_ID.test(head) ? ['update-ref', '--no-deref'] : ['symbolic-ref'];
    await git(worktree, [...how, '-m', REASON, 'HEAD', head]);
  }
}
