import { readdir, readFile, readlink } from 'node:fs/promises';
import { execa } from 'execa';
import { isInside } from '../../store/files';
import { mapLimited } from '../../lib/concurrency';
import { risk, type Risk } from './risk';

interface Program {
  pid: number;
  parent: number;
  name: string;
  /** Its current folder, and the file that it runs. */
  paths: string[];
}

/** A process may end at any moment, and another user's does not show its paths. */
async function programsOnLinux(): Promise<Program[]> {
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const programs = await mapLimited(pids, async (pid) => {
    const [stat, ...paths] = await Promise.all(
      [
        readFile(`/proc/${pid}/stat`, 'utf8'),
        ...['cwd', 'exe'].map((link) => readlink(`/proc/${pid}/${link}`)),
      ].map((reading) => reading.catch(() => '')),
    );
    const [, name, parent] = /\((.*)\) \S+ (\d+)/s.exec(stat ?? '') ?? [];
    return name === undefined ? [] : [{ pid: Number(pid), parent: Number(parent), name, paths }];
  });
  return programs.flat();
}

/** Reads `lsof -F pRcn`: a line for each field, after a letter that says which. */
export function programsInLsof(output: string): Program[] {
  return output.split(/^(?=p\d)/m).map((text) => {
    const field = (letter: string): string[] =>
      text.split('\n').flatMap((line) => (line.startsWith(letter) ? line.slice(1) : []));
    const [pid, parent, name = ''] = ['p', 'R', 'c'].map((letter) => field(letter)[0]);
    return { pid: Number(pid), parent: Number(parent), name, paths: field('n') };
  });
}

async function programsFromLsof(): Promise<Program[]> {
  const { stdout } = await execa('/usr/sbin/lsof', ['-w', '-d', 'cwd', '-F', 'pRcn'], {
    env: { LC_ALL: 'en_US.UTF-8' },
  });
  return programsInLsof(stdout);
}

/** A list of worktrees inspects many at once, and they share one look. */
let looking: Promise<Program[]> | undefined;

/**
 * Other programs at work in `folder`. The shell that started Kumiki is not one. Nor is git, which
 * this inspection runs there itself, and whose own work shows as a lock or an operation.
 */
export async function inspectPrograms(folder: string): Promise<Risk[]> {
  looking ??= (process.platform === 'linux' ? programsOnLinux() : programsFromLsof()).finally(
    () => (looking = undefined),
  );
  const all = new Map((await looking).map((program) => [program.pid, program]));
  const lineOf = (pid: number): Program[] => {
    const line = new Set([all.get(pid)]);
    for (const program of line) if (program) line.add(all.get(program.parent));
    return [...line].filter((program) => program !== undefined);
  };
  const own = lineOf(process.pid);
  // A process that is starting git still has its parent's name and file.
  const isStarting = ({ parent, name, paths }: Program): boolean =>
    parent === process.pid && name === own[0]?.name && paths[1] === own[0].paths[1];
  const names = [...all.values()]
    .filter(({ paths }) => paths.some((path) => path === folder || isInside(path, folder)))
    .filter((program) => !own.includes(program) && !isStarting(program))
    .filter(({ pid }) => !lineOf(pid).some((one) => one.name === 'git' && !own.includes(one)))
    .map(({ name }) => name);
  return risk('program', [...new Set(names)].sort(), [
    'other program is running in it.',
    'other programs are running in it.',
  ]);
}
