/** A conflict is resolved in a worktree of its own, so the user's checkout never holds a marker. */
import { join } from 'node:path';
import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import { exists, readJson, writeJson } from '../../store/files';
import { adminFolders, adminNamedBy } from '../worktree/admin';
import { commitAll, identityFor, KUMIKI_IDENTITY, readHead } from '../commit/commit-all';
import { git } from '../run';
import type { Repository } from '../repository';
import { addWorktree } from '../worktree/worktrees';
import type { MergePlan } from './plan';

const NOTE_FILE = 'kumiki-merge.json';
const noteSchema = z.object({
  branch: z.string(),
  into: z.string(),
  /** The commits of `into` and of `branch` that are being merged there. */
  base: z.string(),
  tip: z.string(),
});
export type Resolution = z.infer<typeof noteSchema> & { path: string };

export async function listResolutions(repo: Repository): Promise<Resolution[]> {
  const found: Resolution[] = [];
  for (const [path, admin] of await adminFolders(repo)) {
    const note = await readJson(join(admin, NOTE_FILE), noteSchema);
    if (note && (await exists(path))) found.push({ ...note, path });
  }
  return found;
}

export async function findResolution(
  repo: Repository,
  { branch, into }: MergePlan,
): Promise<Resolution | undefined> {
  return (await listResolutions(repo)).find((one) => one.branch === branch && one.into === into);
}

/** Makes a worktree at `path` that stands in the middle of the merge. */
export async function startResolution(
  repo: Repository,
  plan: MergePlan,
  path: string,
): Promise<void> {
  if (plan.conflicts.length === 0) {
    const { branch, into } = plan;
    throw new KumikiError('invalid', `${branch} merges into ${into} without a conflict: merge it.`);
  }
  await addWorktree(repo, path, plan.ours);
  await openMerge(path, plan.tip, plan);
}

/** Keeps what is resolved, and opens its conflicts with what the user's branch has gained since. */
export async function catchUp(path: string, plan: MergePlan): Promise<void> {
  await commitResolution(path);
  await openMerge(path, plan.base, plan);
}

export async function commitResolution(path: string): Promise<void> {
  const head = await readHead(path);
  const message = 'Resolved by hand';
  await commitAll(path, { head, ref: 'HEAD', message, identity: KUMIKI_IDENTITY });
}

async function openMerge(path: string, other: string, plan: MergePlan): Promise<void> {
  const flags = ['--no-ff', '--no-commit', '--no-squash', '--no-verify-signatures'];
  await git(path, ['merge', '--strategy=ort', ...flags, other], {
    ok: [1],
    env: await identityFor(path),
  });
  await writeJson(join(await adminNamedBy(path), NOTE_FILE), noteSchema.parse(plan));
}
