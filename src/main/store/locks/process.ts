import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { z } from 'zod';
import { hasCode } from '../errors';

/** Pids are reused, so a process is known by its start too. */
export const processIdSchema = z.object({ pid: z.number().int().positive(), start: z.string() });
export type ProcessId = z.infer<typeof processIdSchema>;

let bootId: Promise<string> | undefined;

/** Clock ticks from boot to the start of a live process. Linux only. */
export async function startTicks(pid: number): Promise<string | undefined> {
  try {
    const stat = await readFile(`/proc/${pid}/stat`, 'utf8');
    // The command's name comes first, in brackets, and may hold spaces and brackets itself.
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' || state === 'X' ? undefined : fields[18];
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH')) return undefined;
    throw error;
  }
}

async function startOnLinux(pid: number): Promise<string | undefined> {
  bootId ??= readFile('/proc/sys/kernel/random/boot_id', 'utf8').catch(() => '');
  const ticks = await startTicks(pid);
  return ticks && `${(await bootId).slice(0, 8)}-${ticks}`;
}

async function startFromPs(pid: number): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)(
      '/bin/ps',
      ['-o', 'stat=', '-o', 'lstart=', '-p', String(pid)],
      { env: { LC_ALL: 'C', TZ: 'UTC' } },
    );
    const [state = 'Z', ...started] = stdout.trim().split(/[\s:]+/);
    return state.startsWith('Z') ? undefined : started.join('-');
  } catch (error) {
    // The exit code of ps when there is no such process.
    if (hasCode(error, '1')) return undefined;
    throw error;
  }
}

/** Undefined if the process is gone or a zombie. */
export async function identify(pid: number): Promise<ProcessId | undefined> {
  const start = await (process.platform === 'linux' ? startOnLinux(pid) : startFromPs(pid));
  return start === undefined ? undefined : { pid, start };
}

export async function isAlive({ pid, start }: ProcessId): Promise<boolean> {
  return (await identify(pid))?.start === start;
}
