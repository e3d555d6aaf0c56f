import { once } from 'node:events';
import { Socket } from 'node:net';
import { Readable } from 'node:stream';
import { GitConstructError, simpleGit } from 'simple-git';
import { KumikiError, messageOf } from '../../shared/errors';
import { withoutKey } from '../lib/environment';
import { confinedEnvironment, LIST_SETTINGS } from './settings/drivers';
import { withInterrupt, type Interruptible } from './interrupt';
import { NO_GIT_PROMPTS } from './settings/no-prompts';
import { rawFields } from './names';

export interface GitOptions {
  /** Exit codes that are answers, besides 0. */
  ok?: number[];
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Runs the repository's hooks, as the user's own git would, and lets ssh ask the user. */
  hooks?: boolean;
  /** Stops git once it has printed this many bytes. That counts as success. */
  limit?: number;
  /** Ends git and its hooks, and throws the signal's reason. */
  signal?: AbortSignal;
}

export interface GitResult {
  exitCode: number;
  stdout: string;
  /** `stdout` as git wrote it, for file names that are not UTF-8. */
  bytes: Buffer;
  stderr: string;
}

const NO_MONITOR = ['core.fsmonitor=false'];
/** Otherwise git would take each file that it checks out to stay unchanged for good. */
const SEE_EDITS = ['core.ignoreStat=false'];
/** With reftable all refs share one lock, and git would give up on it after 100 ms. */
const WAIT_FOR_REFS = ['reftable.lockTimeout=10000'];
const NO_HOOKS = ['core.hooksPath=/dev/null', 'maintenance.auto=false', 'gc.auto=0'];
/** All text that goes to git, or is read from it, is UTF-8, whatever the user's terminal speaks. */
export const IN_UTF8 = ['i18n.commitEncoding=UTF-8', 'i18n.logOutputEncoding=UTF-8'];

/** A hook may leave a daemon behind that holds git's pipes open. */
const HOOK_OUTPUT_GRACE_MS = 2000;
const ERROR_TEXT_LENGTH = 4000;

/** Who the user is and how they connect. Other GIT_ variables, such as GIT_DIR, would misdirect. */
const USERS_OWN =
  /^GIT_(CONFIG_|AUTHOR_|COMMITTER_|SSH|SSL_|HTTP_|PROXY_|LFS_|ASKPASS|EXEC_PATH|ALLOW_PROTOCOL|ATTR_NOSYSTEM|CEILING_DIRECTORIES|DISCOVERY_)/;

/** The environment for git, and for programs that run git. */
export function gitEnvironment(): Record<string, string> {
  const env = withoutKey(process.env, (name) => /^GIT_/i.test(name) && !USERS_OWN.test(name));
  return { ...env, GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', GIT_EDITOR: ':' };
}

/** The one door to git. An exit code that the caller did not name throws. */
export async function git(
  cwd: string,
  args: string[],
  options: GitOptions = {},
): Promise<GitResult> {
  const { signal } = options;
  const usual = { ...gitEnvironment(), ...(!options.hooks && NO_GIT_PROMPTS), ...options.env };
  const env = await confinedEnvironment(cwd, verbOf(args), usual, async (worktree, env) => {
    return (await runGit(worktree, LIST_SETTINGS, { env, signal })).stdout;
  });
  return runGit(cwd, args, { ...options, env });
}

/** Here `env` is the whole environment. */
async function runGit(cwd: string, args: string[], options: GitOptions): Promise<GitResult> {
  const { signal } = options;
  const running = signal
    ? withInterrupt(signal, (interruptible) => spawnGit(cwd, args, options, interruptible))
    : spawnGit(cwd, args, options);
  const result = await running.catch((cause: unknown) => {
    signal?.throwIfAborted();
    throw cause instanceof GitConstructError
      ? new KumikiError('git', `The folder ${cwd} does not exist.`, { cause })
      : new KumikiError('git', `git ${verbOf(args)} could not run: ${messageOf(cause)}`, { cause });
  });
  signal?.throwIfAborted();
  const { exitCode, bytes, stdout, stderr } = result;
  if (exitCode === 0 || options.ok?.includes(exitCode)) return result;
  if (bytes.length >= (options.limit ?? Infinity)) return { ...result, exitCode: 0 };
  if (exitCode < 0) {
    throw new KumikiError('git', {
      problem: 'git cannot be started',
      fix: 'install it, and put it on your PATH',
    });
  }
  const said = (stderr.trim() || stdout.trim()).slice(-ERROR_TEXT_LENGTH);
  throw new KumikiError(
    'git',
    `git ${verbOf(args)} failed in ${cwd}: ${said || `exit code ${exitCode}`}`,
  );
}

/** What a command prints, without the last newline. */
export async function gitText(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await git(cwd, args, options)).stdout.replace(/\n$/, '');
}

export async function gitLines(
  cwd: string,
  args: string[],
  options?: GitOptions,
): Promise<string[]> {
  return (await git(cwd, args, options)).stdout.split('\n').filter(Boolean);
}

/** The fields of `-z` output, as text. */
export async function gitFields(cwd: string, args: string[]): Promise<string[]> {
  return (await git(cwd, args)).stdout.split('\0').filter(Boolean);
}

/** The same as raw strings: see names.ts. */
export async function gitRawFields(
  cwd: string,
  args: string[],
  options?: GitOptions,
): Promise<string[]> {
  return rawFields((await git(cwd, args, options)).bytes);
}

export function configFlags(settings: string[]): string[] {
  return settings.flatMap((setting) => ['-c', setting]);
}

function verbOf(args: string[]): string {
  return args.find((arg) => /^[a-z-]+$/.test(arg) && !arg.startsWith('-')) ?? '';
}

async function spawnGit(
  cwd: string,
  args: string[],
  options: GitOptions,
  interruptible?: Interruptible,
): Promise<GitResult> {
  const config = options.hooks
    ? [...NO_MONITOR, ...WAIT_FOR_REFS]
    : [...NO_MONITOR, ...WAIT_FOR_REFS, ...NO_HOOKS, ...IN_UTF8, ...SEE_EDITS];
  if (interruptible) config.push(interruptible.tag);
  const { env = {} } = options;
  let pipes: Socket[] = [];
  let ending: { exitCode: number; stdOut: Buffer[]; stdErr: Buffer[] } | undefined;
  await simpleGit({
    baseDir: cwd,
    config,
    abort: interruptible?.abort,
    // All settings come from this folder's code or from the user's own environment.
    allowConfig: ['*'],
    allowEnvironment: Object.keys(env),
    // Without the last one, simple-git sets a variable that breaks git commands in the user's hooks.
    unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
    // With `false`, simple-git keeps some memory for each command, for good. With a time, it may cut
    // the output short. So it answers at the exit, and the rest of the output is awaited below.
    completion: { onClose: true, onExit: true },
    // Always a buffer: with no input, or an empty string, stdin would be left open.
    input: () => Buffer.from(options.input ?? ''),
    errors: (_error, result) => {
      ending = result;
      return undefined;
    },
  })
    .env(env)
    .outputHandler((_command, stdout, stderr) => {
      pipes = [stdout, stderr].filter((pipe) => pipe instanceof Socket);
      watchOutput(stdout, options.limit);
    })
    .raw(args);
  if (!ending) throw new Error('It gave no result.');
  await drain(pipes, options.hooks ? HOOK_OUTPUT_GRACE_MS : undefined);

  const { exitCode, stdOut, stdErr } = ending;
  const bytes = Buffer.concat(stdOut);
  return {
    // A git that a signal ended has none.
    exitCode: Number.isInteger(exitCode) ? exitCode : 137,
    bytes,
    stdout: bytes.toString(),
    stderr: Buffer.concat(stdErr).toString(),
  };
}

/** Waits until all output is in. Pipes that outlast `waitMs` do not keep this process alive. */
async function drain(pipes: Socket[], waitMs?: number): Promise<void> {
  const signal = waitMs === undefined ? undefined : AbortSignal.timeout(waitMs);
  const open = pipes.filter(({ closed }) => !closed);
  try {
    await Promise.all(open.map((pipe) => once(pipe, 'close', { signal })));
  } catch (error) {
    if (!signal?.aborted) throw error;
    for (const pipe of open) pipe.unref();
  }
}

function watchOutput(stdout: NodeJS.ReadableStream, limit = Infinity): void {
  // simple-git sleeps for 50 ms after a command that printed nothing. An empty chunk counts as
  // output; its listener is added just after this handler returns.
  queueMicrotask(() => stdout.emit('data', Buffer.alloc(0)));
  let seen = 0;
  stdout.on('data', (chunk: Buffer) => {
    seen += chunk.length;
    if (seen >= limit && stdout instanceof Readable) stdout.destroy();
  });
}
