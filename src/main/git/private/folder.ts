/**
 * A sandboxed command cannot write the repository's git folder. It gets a private one, which borrows
 * the real objects and holds copies of the refs, HEAD and the index. `refresh.ts` fills it before a
 * command, and `take-in.ts` brings back what is allowed afterwards, objects first. So the real folder
 * is whole at every instant, and nothing that the user's git does to it is under a mount.
 *
 * A command may put anything in the parts that it can write. So files there are read without
 * following links and replaced by renaming, and no path leads through a folder that it could swap.
 */
import { constants } from 'node:fs';
import { open, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { readJson, writeJson } from '../../store/files';
import { KeyedMutex } from '../../lib/concurrency';
import { adminNamedBy, commonDirNamedBy } from '../worktree/admin';
import { entryAt, PRIVATE_FOLDER } from '../paths';

export interface PrivateFolder {
  worktree: string;
  /** The repository's git folder, and the worktree's admin folder in it. */
  common: string;
  admin: string;
  /** In the admin folder, so that it goes with the worktree. No command can write it. */
  root: string;
  /** What git in the sandbox takes for its git folder. */
  gitDir: string;
  objects: string;
  /** A `.git` file that names `gitDir`. */
  pointer: string;
  /** The private index as it was when the two folders last agreed. */
  agreedIndex: string;
}

/** Undefined for a folder that is not a linked worktree. */
export async function privateFolderOf(worktree: string): Promise<PrivateFolder | undefined> {
  if (!(await entryAt(join(worktree, '.git')))?.isFile()) return undefined;
  const admin = await realpath(await adminNamedBy(worktree));
  const root = join(admin, PRIVATE_FOLDER);
  return {
    worktree,
    common: await commonDirNamedBy(worktree),
    admin,
    root,
    gitDir: join(root, 'git'),
    objects: join(root, 'objects'),
    pointer: join(root, 'pointer'),
    agreedIndex: join(root, 'agreed-index'),
  };
}

/** What says that a merge is under way. */
export const MERGE_FILES = ['MERGE_MSG', 'MERGE_MODE', 'MERGE_HEAD'];

/** How the two folders stood when they last agreed. It tells which of them has changed since. */
const agreedSchema = z.object({
  /** The folder of refs that commands can write. */
  loose: z.string(),
  /** The full name of the one branch that commands may move, and its commit. */
  branch: z.object({ ref: z.string(), commit: z.string() }).optional(),
  head: z.object({ ref: z.string(), commit: z.string() }),
  mergeHead: z.string().optional(),
  realIndex: z.string(),
  privateIndex: z.string(),
  /** Some files are kept from git in the sandbox; this changes when they do. */
  masks: z.string(),
  /** The blobs that a notice stands in for. */
  replaced: z.array(z.string()),
});
export type Agreed = z.infer<typeof agreedSchema>;

export function readAgreed({ root }: PrivateFolder): Promise<Agreed | undefined> {
  return readJson(join(root, 'agreed.json'), agreedSchema);
}

export function writeAgreed({ root }: PrivateFolder, agreed: Agreed): Promise<void> {
  return writeJson(join(root, 'agreed.json'), agreed);
}

/** The next refresh then starts from the real folder alone. */
export function forgetAgreed({ root }: PrivateFolder): Promise<void> {
  return rm(join(root, 'agreed.json'), { force: true });
}

const mutex = new KeyedMutex();

export function withFolderLock<T>({ root }: PrivateFolder, job: () => Promise<T>): Promise<T> {
  return mutex.take(job, root);
}

export async function indexStamp(gitDir: string): Promise<string> {
  const stats = await entryAt(join(gitDir, 'index'));
  return JSON.stringify([stats?.ino, stats?.size, stats?.ctimeMs]);
}

/** Undefined for anything but a plain file. */
export async function readPlain(path: string): Promise<Buffer | undefined> {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const file = await open(path, flags).catch(() => undefined);
  try {
    return (await file?.stat())?.isFile() ? await file?.readFile() : undefined;
  } finally {
    await file?.close();
  }
}

export async function readPlainLine(path: string): Promise<string | undefined> {
  return (await readPlain(path))?.toString().trimEnd();
}

/** Makes `path` hold `content`, or be gone. Files with different names can be put at once. */
export async function put(
  { root }: PrivateFolder,
  path: string,
  content: string | Buffer | undefined,
): Promise<void> {
  if (content === undefined) return rm(path, { recursive: true, force: true });
  if ((await readPlain(path))?.equals(Buffer.from(content))) return;
  const draft = join(root, `${basename(path)}.draft`);
  await writeFile(draft, content);
  await replace(path, draft);
}

export async function replace(path: string, draft: string): Promise<void> {
  if ((await entryAt(path))?.isDirectory()) await rm(path, { recursive: true });
  await rename(draft, path);
}
