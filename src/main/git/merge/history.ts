import { z } from 'zod';
import { pastMergeSchema, type PastMerge } from '../../../shared/contract/git/merge';
import { readJson, writeJson } from '../../store/files';
import type { BranchMove } from '../safety/pending';
import { stateDir, type Repository } from '../repository';

const KEPT = 100;

/** The merges that have not been undone, oldest first. */
export async function pastMerges(repo: Repository): Promise<PastMerge[]> {
  return (await readJson(stateDir(repo, 'merges.json'), z.array(pastMergeSchema))) ?? [];
}

/** Noting the same move twice changes nothing. The caller holds the repository's lock. */
export async function noteMove(repo: Repository, { kind, merge }: BranchMove): Promise<void> {
  const others = (await pastMerges(repo)).filter(
    ({ into, after }) => into !== merge.into || after !== merge.after,
  );
  const merges = kind === 'merge' ? [...others, merge] : others;
  await writeJson(stateDir(repo, 'merges.json'), merges.slice(-KEPT));
}
