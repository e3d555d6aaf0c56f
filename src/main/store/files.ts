import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import { promisify } from 'node:util';
import type { z } from 'zod';
import { describeIssues, messageOf } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import { DamagedFile, explainWrite, hasCode, isMissing, unlessMissing } from './errors';

// Over thousands of small files, these take a fraction of the time of those in fs/promises.
const readFile = promisify(fs.readFile);
const stat = promisify(fs.stat);
const lstat = promisify(fs.lstat);
const open = promisify(fs.open);
const read = promisify(fs.read);
const close = promisify(fs.close);
const decoder = new TextDecoder();
const exactDecoder = new TextDecoder('utf-8', { fatal: true });

export function statOf(path: string): Promise<fs.Stats | undefined> {
  return unlessMissing(stat(path));
}

/** A file this young may change again within its timestamp's precision, or be half written. */
const YOUNG_MS = 1000;

/** The same for as long as the file is. A young file has none. */
export function stampOf({ ino, size, ctimeMs }: fs.Stats): string | undefined {
  return Date.now() - ctimeMs < YOUNG_MS ? undefined : `${ino} ${size} ${ctimeMs}`;
}

/** Also true of a link that leads nowhere. */
export async function exists(path: fs.PathLike): Promise<boolean> {
  return (await unlessMissing(lstat(path))) !== undefined;
}

/** Strictly below it. Both must be absolute and normalised. */
export function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The name of a stored `<name>.json`. Undefined for locks, temporary files and the like. */
export function jsonName(file: string): string | undefined {
  return file.includes('.tmp.') ? undefined : /^([^.].*)\.json$/.exec(file)?.[1];
}

/** Empty if the folder is missing. */
export async function namesIn(dir: string): Promise<string[]> {
  return (await unlessMissing(readdir(dir))) ?? [];
}

interface ReadOptions {
  maxBytes?: number;
  /** Refuses bytes that are not UTF-8. In a rule or a command, a replaced character does harm. */
  exact?: boolean;
  /** If the caller has them already. */
  stats?: fs.Stats;
}

/** Undefined if the file is missing. */
export async function readText(
  path: string,
  { maxBytes = LIMITS.storedBytes, exact, stats }: ReadOptions = {},
): Promise<string | undefined> {
  try {
    const found = stats ?? (await stat(path));
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > maxBytes) throw new Error(`it is larger than ${maxBytes / 1e6} MB`);
    return (exact ? exactDecoder : decoder).decode(await readFile(path));
  } catch (error) {
    if (isMissing(error)) return undefined;
    const isGarbled = hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA');
    throw new DamagedFile({
      path,
      problem: isGarbled ? 'it is not saved as UTF-8' : messageOf(error),
    });
  }
}

/** Up to `bytes` of a file, in three calls to the system. It does not wait for a pipe. */
export async function readStart(path: string, bytes: number): Promise<string> {
  const file = await open(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const { buffer, bytesRead } = await read(file, Buffer.allocUnsafe(bytes), 0, bytes, 0);
    return decoder.decode(buffer.subarray(0, bytesRead));
  } finally {
    await close(file);
  }
}

const lineAt = (text: string, index: number): number => text.slice(0, index).split('\n').length;

/** Writing, comparing or showing a deeper value would overflow the stack. */
const MOST_NESTING = 500;

function isNestedPast(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isNestedPast(inner, levels - 1));
}

export function parseJson<T>(path: string, text: string, schema: z.ZodType<T>): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const cause = messageOf(error)
      .replace(/\s+/g, ' ')
      // Node 20 counts only characters.
      .replace(/position (\d+)$/, (_, at: string) => `line ${lineAt(text, Number(at))}`);
    throw new DamagedFile({ path, problem: `it is not valid JSON: ${cause}` });
  }
  if (isNestedPast(value, MOST_NESTING)) {
    throw new DamagedFile({ path, problem: `it is nested more than ${MOST_NESTING} levels deep` });
  }
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new DamagedFile({ path, problem: describeIssues(parsed.error) });
  return parsed.data;
}

/** Undefined if the file is missing. One that cannot be read is a `damaged` error. */
export async function readJson<T>(
  path: string,
  schema: z.ZodType<T>,
  options?: ReadOptions,
): Promise<T | undefined> {
  const text = await readText(path, options);
  return text === undefined ? undefined : parseJson(path, text, schema);
}

export const toJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Runs `write`, and again after making the file's folder if that was missing. */
export async function inFolderOf<T>(path: string, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    if (!isMissing(error)) throw error;
    await mkdir(dirname(path), { recursive: true });
    return write();
  }
}

/**
 * Readers see the old text or the new, also after a crash. This is not write-file-atomic, which
 * misses a short write and so puts half a file in place when the disk fills.
 */
export async function writeText(path: string, text: string | Uint8Array): Promise<void> {
  const temporary = `${path}.tmp.${randomBytes(4).toString('hex')}`;
  try {
    await inFolderOf(path, () => writeFile(temporary, text, { flush: true }));
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw explainWrite(error, path);
  }
}

export function writeJson(path: string, value: unknown): Promise<void> {
  return writeText(path, toJson(value));
}
