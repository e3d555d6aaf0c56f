import * as fs from 'node:fs';
import { readdir } from 'node:fs/promises';
import { promisify } from 'node:util';
import { execa } from 'execa';
import { isInside } from '../../store/files';
import { mapLimited } from '../../lib/concurrency';
import { risk, type Risk } from './risk';

interface Program {
  pid: number;
  parent: number;
  name: string;
}

/** One look at all processes. */
interface Look {
  /** By pid: its current folder, and the file that it runs. */
  paths: Map<number, string[]>;
  /** Undefined once it has ended. It costs more than the paths, and few are ever asked about. */
  describe: (pid: number) => Promise<Program | undefined>;
}

// Many of these calls fail, which takes twice as long in fs/promises.
const readlink = promisify(fs.readlink);

/** A process may end at any moment, and another user's does not show its paths. */
async function lookAtProc(): Promise<Look> {
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name)).map(Number);
  const pathsOf = (pid: number): Promise<string[]> =>
    Promise.all(['cwd', 'exe'].map((link) => readlink(`/proc/${pid}/${link}`).catch(() => '')));
  return {
    paths: new Map(await Promise.all(pids.map(async (pid) => [pid, await pathsOf(pid)] as const))),
    describe: async (pid) => {
      const stat = await fs.promises.readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
      const [, name, parent] = /\((.*)\) \S+ (\d+)/s.exec(stat) ?? [];
      return name === undefined ? undefined : { pid, parent: Number(parent), name };
    },
  };
}

/** Reads `lsof -F pRcn`: a line for each field, after a letter that says which. */
export function programsInLsof(output: string): (Program & { paths: string[] })[] {
  return output.split(/^(?=p\d)/m).map((text) => {
    const field = (letter: string): string[] =>
      text.split('\n').flatMap((line) => (line.startsWith(letter) ? line.slice(1) : []));
    const [pid, parent, name = ''] = ['p', 'R', 'c'].map((letter) => field(letter)[0]);
    return { pid: Number(pid), parent: Number(parent), name, paths: field('n') };
  });
}

async function lookWithLsof(): Promise<Look> {
  const { stdout } = await execa('/usr/sbin/lsof', ['-w', '-d', 'cwd', '-F', 'pRcn'], {
    env: { LC_ALL: 'en_US.UTF-8' },
  });
  const all = programsInLsof(stdout);
  return {
    paths: new Map(all.map(({ pid, paths }) => [pid, paths])),
    describe: (pid) => Promise.resolve(all.find((program) => program.pid === pid)),
  };
}

/** A list of worktrees inspects many at once, and they share one look. */
let looking: Promise<Look> | undefined;

/** A program and its ancestors, as far as they still run. */
async function lineOf({ describe }: Look, pid: number): Promise<Program[]> {
  const line: Program[] = [];
  for (let one = await describe(pid); one; one = await describe(one.parent)) {
    if (line.some((known) => known.pid === one.pid)) break;
    line.push(one);
  }
  return line;
}

/**
 * Other programs at work in `folder`. The shell that started Kumiki is not one. Nor is git, which
 * this inspection runs there itself, and whose own work shows as a lock or an operation.
 */
export async function inspectPrograms(folder: string): Promise<Risk[]> {
  looking ??= (process.platform === 'linux' ? lookAtProc() : lookWithLsof()).finally(
    () => (looking = undefined),
  );
  const look = await looking;
  const inside = [...look.paths.keys()].filter((pid) =>
    look.paths.get(pid)?.some((path) => path === folder || isInside(path, folder)),
  );
  if (inside.length === 0) return [];
  const [own = [], ...lines] = await mapLimited([process.pid, ...inside], (pid) =>
    lineOf(look, pid),
  );
  const isOwn = ({ pid }: Program): boolean => own.some((one) => one.pid === pid);
  const fileOf = (pid: number): string | undefined => look.paths.get(pid)?.[1];
  // A process that is starting git still has its parent's name and file.
  const isStarting = ({ pid, parent, name }: Program): boolean =>
    parent === process.pid && name === own[0]?.name && fileOf(pid) === fileOf(parent);
  const names = lines
    .filter((line) => !line.some((one) => one.name === 'git' && !isOwn(one)))
    .flatMap(([program]) =>
      program && !isOwn(program) && !isStarting(program) ? program.name : [],
    );
  return risk('program', [...new Set(names)].sort(), [
    'other program is running in it.',
    'other programs are running in it.',
  ]);
}
