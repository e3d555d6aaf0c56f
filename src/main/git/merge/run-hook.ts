import { KumikiError } from '../../../shared/errors';
import { git, type GitOptions, type GitResult } from '../run';

export const OUTPUT_SHOWN = 4000;

export function runHook(
  cwd: string,
  name: string,
  args: string[],
  options: Pick<GitOptions, 'signal'>,
): Promise<GitResult> {
  const anyExit = Array.from({ length: 256 }, (_, code) => code);
  const command = ['hook', 'run', '--ignore-missing', name, '--', ...args];
  return git(cwd, command, { ...options, hooks: true, ok: anyExit });
}

export function requirePass(
  name: string,
  { exitCode, stderr }: Pick<GitResult, 'exitCode' | 'stderr'>,
): void {
  if (exitCode === 0) return;
  const said = stderr.trim().slice(-OUTPUT_SHOWN);
  throw new KumikiError(
    'refused',
    `Your ${name} hook refused, so nothing was changed.\n${said}`.trim(),
  );
}
