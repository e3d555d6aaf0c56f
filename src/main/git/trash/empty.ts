import { rename } from 'node:fs/promises';
import { KumikiError } from '../../../shared/errors';
import { trashEntrySchema, type TrashEntry } from '../../../shared/git/worktree';
import { warn } from '../../store/errors';
import { deleteFolder } from '../../store/delete-folder';
import { commitLine, lostCommits } from '../inspect/commits';
import { findingOf, risk } from '../inspect/risk';
import { withSoundRepo } from '../safety/recover';
import { branchRef, resolveCommit } from '../refs';
import { git } from '../run';
import { sizeOf } from '../../lib/size';
import type { Repository } from '../repository';
import { unpin } from './pins';
import { unprovenFiles } from './proof';
import {
  entryIds,
  entryPath,
  filesOf,
  placesOf,
  readRecord,
  RECORD_FILE,
  writeRecord,
  type TrashRecord,
} from './record';

/** Renaming the record to this is the point of no return. Deleting can then take its time. */
const DOOMED_FILE = 'emptying.json';

/** Newest first. */
export async function listTrash(repo: Repository): Promise<(TrashEntry & { size: number })[]> {
  await expireTrash(repo);
  await examine(
    repo,
    (await readRecords(repo)).filter(({ expiresAt, examined }) => expiresAt && !examined),
  );
  const entries = [];
  for (const record of await judgeAgain(repo, await readRecords(repo))) {
    const elsewhere = placesOf(repo, record).slice(1);
    const size = await sizeOf(entryPath(repo, record.id), ...elsewhere);
    entries.push({ ...trashEntrySchema.parse(record), size });
  }
  return entries.sort((a, b) => b.removedAt - a.removedAt);
}

/** The only final act. */
export async function emptyTrash(repo: Repository, ids: string[]): Promise<void> {
  await withSoundRepo(repo, async () => {
    for (const id of ids) {
      if (await readRecord(repo, id)) continue;
      throw new KumikiError('not_found', `The trash has no entry ${id}, so nothing was deleted.`);
    }
    for (const id of new Set(ids)) await doom(repo, id);
  });
  await deleteDoomed(repo);
}

/** Empties what was safe and has had its time, if it is safe still. */
export async function expireTrash(repo: Repository): Promise<void> {
  const due = async (): Promise<TrashRecord[]> =>
    (await readRecords(repo)).filter(({ expiresAt = Infinity }) => expiresAt <= Date.now());
  // Again, as the checkout may have lost its copy of a file meanwhile.
  const examined = await examine(repo, await due());
  if (examined.size > 0) {
    await withSoundRepo(repo, async () => {
      const proven = (await due()).filter(({ id }) => examined.has(id));
      for (const record of await judgeAgain(repo, proven)) {
        await (record.verdict === 'safe' ? doom(repo, record.id) : writeRecord(repo, record));
      }
    });
  }
  await deleteDoomed(repo).catch(warn);
}

/**
 * Takes the expiry from each entry that holds a file which may exist only there. The answer is
 * those that could be read. It is slow, so only the writing is done under the lock.
 */
async function examine(repo: Repository, records: TrashRecord[]): Promise<Set<string>> {
  const done = new Set<string>();
  for (const record of records) {
    const { id } = record;
    const files = await filesOf(repo, record);
    const admin = entryPath(repo, id, 'admin');
    const unproven = files ? await unprovenFiles(repo, { files, admin }).catch(warn) : [];
    if (!unproven) continue;
    const findings = risk('unproven', unproven, [
      'file may exist only here, so it does not expire.',
      'files may exist only here, so it does not expire.',
    ]).map(findingOf);
    await withSoundRepo(repo, async () => {
      const now = await readRecord(repo, id);
      if (now?.expiresAt === undefined) return;
      const kept = findings.length > 0 && { expiresAt: undefined, findings };
      await writeRecord(repo, { ...now, examined: true, ...kept });
    });
    done.add(id);
  }
  return done;
}

/** Commits that a branch held at the removal may be only here now, as after the undo of a merge. */
async function judgeAgain(repo: Repository, records: TrashRecord[]): Promise<TrashRecord[]> {
  const held = records.filter(({ findings }) => findings.every(({ kind }) => kind !== 'commits'));
  if (held.length === 0) return records;
  // One look at them all clears most, however many there are.
  const suspects = await lostCommits(
    repo,
    held.flatMap(({ named }) => named),
  );
  const judged: TrashRecord[] = [];
  for (const record of records) {
    const isSuspect = held.includes(record) && record.named.some((id) => suspects.has(id));
    judged.push(isSuspect ? await withLostCommits(repo, record) : record);
  }
  return judged;
}

async function withLostCommits(repo: Repository, record: TrashRecord): Promise<TrashRecord> {
  const known = record.findings.find(({ kind }) => kind === 'old-commits')?.count ?? 0;
  const lost = [...(await lostCommits(repo, record.named)).values()];
  if (lost.length <= known) return record;
  const risks = risk('commits', lost.map(commitLine), [
    'commit is on no branch any more.',
    'commits are on no branch any more.',
  ]);
  const others = record.findings.filter(({ kind }) => kind !== 'old-commits');
  const findings = [...others, ...risks.map(findingOf)];
  return { ...record, verdict: 'at-risk', expiresAt: undefined, findings };
}

/** A damaged record is named, and does not hide the rest. */
async function readRecords(repo: Repository, file?: string): Promise<TrashRecord[]> {
  const records = await Promise.all(
    (await entryIds(repo)).map((id) => readRecord(repo, id, file).catch(warn)),
  );
  return records.filter((record) => typeof record === 'object');
}

function doom(repo: Repository, id: string): Promise<void> {
  return rename(entryPath(repo, id, RECORD_FILE), entryPath(repo, id, DOOMED_FILE));
}

async function deleteDoomed(repo: Repository): Promise<void> {
  for (const record of await readRecords(repo, DOOMED_FILE)) {
    for (const place of placesOf(repo, record)) await deleteFolder(place);
    if (record.branch) await forgetBranch(repo, record.branch);
    await unpin(repo, record.id);
    await deleteFolder(entryPath(repo, record.id, 'admin'));
    await deleteFolder(entryPath(repo, record.id));
  }
}

/** Its settings stayed for a restore. A new branch of that name would push to its upstream. */
async function forgetBranch(repo: Repository, name: string): Promise<void> {
  if (await resolveCommit(repo.root, branchRef(name))) return;
  if ((await readRecords(repo)).some(({ branch }) => branch === name)) return;
  await git(repo.root, ['config', '--remove-section', `branch.${name}`], { ok: [128] });
}
