import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { namesIn, readJson } from '../../store/files';
import { identify, isAlive, processIdSchema } from '../../store/locks/process';

const OWNER_FILE = 'owner.json';
const TEMP_PREFIX = 'kumiki-';
const GRACE_MS = 2000;
const POLL_MS = 25;

const ownerSchema = z.object({ process: processIdSchema, temp: z.string() });
const entrySchema = z.object({ process: processIdSchema, group: z.boolean() });

/** A negative id is a process group. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already.
  }
}

export const removeFolder = (path: string): Promise<void> =>
  rm(path, { recursive: true, force: true, maxRetries: 3 });

/**
 * The record of the processes that a team's sandbox has running, and of its temporary folder, from which
 * the next one cleans up after a crash. A process is known by its id and its start time, so one that
 * merely has the same id is never touched.
 */
export class Ledger {
  private constructor(
    private readonly folder: string,
    readonly temp: string,
  ) {}

  static async open(stateDir: string): Promise<Ledger> {
    const root = join(stateDir, 'running');
    await Promise.all((await namesIn(root)).map((name) => sweep(join(root, name))));

    const temp = await realpath(await mkdtemp(join(await shortTemp(), TEMP_PREFIX)));
    const folder = join(root, basename(temp));
    await mkdir(folder, { recursive: true });
    const owner = { process: await identify(process.pid), temp };
    await writeFile(join(folder, OWNER_FILE), JSON.stringify(owner));
    return new Ledger(folder, temp);
  }

  /** `pid` leads a process group. Resolves to a function that takes the entry out again. */
  async record(pid: number): Promise<() => Promise<void>> {
    const path = join(this.folder, `${pid}.json`);
    const id = await identify(pid);
    if (id) await writeFile(path, JSON.stringify({ process: id, group: true }));
    return () => rm(path, { force: true });
  }

  async close(): Promise<void> {
    // A command may have made part of it read-only; the system clears what is left.
    await removeFolder(this.temp).catch(() => undefined);
    await removeFolder(this.folder);
  }
}

/** A socket's path has room for about 100 bytes, and socat reads punctuation in one as its own. */
async function shortTemp(): Promise<string> {
  const folder = await realpath(tmpdir());
  return /^[\w./-]{1,32}$/.test(folder) ? folder : '/tmp';
}

async function sweep(folder: string): Promise<void> {
  // A crash can tear an entry, but then its command was never told to start.
  const read = <T>(name: string, schema: z.ZodType<T>): Promise<T | undefined> =>
    readJson(join(folder, name), schema).catch(() => undefined);

  const owner = await read(OWNER_FILE, ownerSchema);
  if (!owner || (await isAlive(owner.process))) return;
  const names = (await namesIn(folder)).filter((name) => name !== OWNER_FILE);
  const entries = await Promise.all(names.map((name) => read(name, entrySchema)));
  await Promise.all(entries.filter((entry) => entry !== undefined).map(end));
  if (basename(owner.temp) === basename(folder)) {
    await removeFolder(owner.temp).catch(() => undefined);
  }
  await removeFolder(folder);
}

async function end({ process: id, group }: z.infer<typeof entrySchema>): Promise<void> {
  if (!(await isAlive(id))) return;
  const target = group ? -id.pid : id.pid;
  signal(target, 'SIGTERM');
  for (let waited = 0; waited < GRACE_MS && (await isAlive(id)); waited += POLL_MS) {
    await sleep(POLL_MS);
  }
  if (group || (await isAlive(id))) signal(target, 'SIGKILL');
}
