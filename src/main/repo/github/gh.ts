import { execa } from 'execa';
import { KumikiError } from '../../../shared/errors';
import { gitEnvironment } from '../../git/run';

export interface GhOptions {
  cwd: string;
  signal?: AbortSignal;
}

/** As `gh help exit-codes` has it. */
const SIGNED_OUT = 4;
const TIMEOUT_MS = 120_000;
/** The user's own settings could bring colours, a pager or a question. */
const PLAIN_OUTPUT = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GH_FORCE_TTY: undefined,
  CLICOLOR_FORCE: undefined,
};

export const signedOut = (): KumikiError =>
  new KumikiError('refused', 'The GitHub CLI is not signed in: run "gh auth login".');

/** The one door to gh. It throws only if gh is missing or signed out. */
export async function runGh(
  args: string[],
  { cwd, signal }: GhOptions,
  input = '',
): Promise<{ stdout: Buffer; failure?: KumikiError }> {
  const result = await execa('gh', args, {
    cwd,
    env: { ...gitEnvironment(), ...PLAIN_OUTPUT },
    extendEnv: false,
    input,
    encoding: 'buffer',
    stripFinalNewline: false,
    timeout: TIMEOUT_MS,
    cancelSignal: signal,
    reject: false,
  });
  signal?.throwIfAborted();
  if (result.code === 'ENOENT') {
    throw new KumikiError(
      'refused',
      'Issues and pull requests need the GitHub CLI: install gh, then run "gh auth login".',
    );
  }
  if (result.exitCode === SIGNED_OUT) throw signedOut();
  const stdout = Buffer.from(result.stdout);
  if (!result.failed) return { stdout };
  const said = Buffer.from(result.stderr).toString().trim() || result.shortMessage;
  return { stdout, failure: new KumikiError('git', `gh failed: ${said}`) };
}

/** What it prints. */
export async function gh(args: string[], options: GhOptions, input?: string): Promise<string> {
  const { stdout, failure } = await runGh(args, options, input);
  if (failure) throw failure;
  return stdout.toString().trim();
}
