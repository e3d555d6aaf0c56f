import { execFile } from 'node:child_process';
import { readFile, readlink } from 'node:fs/promises';
import { uptime } from 'node:os';
import { basename, sep } from 'node:path';
import { promisify } from 'node:util';
import { namesIn } from '../store/files';
import { identify, startTicks } from '../store/locks/process';
import { mapLimited } from '../lib/concurrency';
import { leadOf, type ClaudeConfig } from './config';

/** The name that Claude Code gives its process. */
const COMMAND = 'claude';
const TICKS_A_SECOND = 100;
const CLOCK_SLACK_MS = 2000;
const CACHE_MS = 1000;

interface Session {
  startedAt: number;
  cwd?: string;
}

async function sessionOnLinux(pid: string): Promise<Session[]> {
  try {
    if ((await readFile(`/proc/${pid}/comm`, 'utf8')).trim() !== COMMAND) return [];
    const ticks = await startTicks(Number(pid));
    if (ticks === undefined) return [];
    const age = uptime() - Number(ticks) / TICKS_A_SECOND;
    return [{ startedAt: Date.now() - age * 1000, cwd: await readlink(`/proc/${pid}/cwd`) }];
  } catch {
    // It has ended meanwhile, or is another user's.
    return [];
  }
}

async function findSessions(): Promise<Session[]> {
  if (process.platform === 'linux') {
    const pids = (await namesIn('/proc')).filter((name) => /^\d+$/.test(name));
    return (await mapLimited(pids, sessionOnLinux)).flat();
  }
  const { stdout } = await promisify(execFile)('/bin/ps', ['-x', '-o', 'lstart=', '-o', 'comm='], {
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  return stdout.split('\n').flatMap((line) => {
    const [, started, command = ''] = /^(.*? \d{4}) +(.*)$/.exec(line.trim()) ?? [];
    return basename(command) === COMMAND ? { startedAt: Date.parse(`${started ?? ''} UTC`) } : [];
  });
}

let cached: { at: number; sessions: Promise<Session[]> } | undefined;

const isWithin = (path: string, folder: string): boolean => (path + sep).startsWith(folder + sep);

/**
 * Whether the team's lead is running. Newer versions record its process. For older ones, a Claude
 * Code process counts that is older than the team and works in its folder.
 */
export async function isLeadAlive(config: ClaudeConfig): Promise<boolean> {
  if (config.leadProcess) {
    const { pid, procStart } = config.leadProcess;
    if (process.platform !== 'linux' || !procStart) return (await identify(pid)) !== undefined;
    return (await startTicks(pid)) === procStart;
  }
  if (!cached || performance.now() - cached.at > CACHE_MS) {
    cached = { at: performance.now(), sessions: findSessions().catch(() => []) };
  }
  const folder = leadOf(config)?.cwd;
  return (await cached.sessions).some(
    ({ startedAt, cwd }) =>
      startedAt <= config.createdAt + CLOCK_SLACK_MS && (!cwd || !folder || isWithin(folder, cwd)),
  );
}
