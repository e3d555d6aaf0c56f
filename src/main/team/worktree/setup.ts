import { randomUUID } from 'node:crypto';
import { SETUP_CALL } from '../../../shared/log';
import { conflictedLockfiles, readSetupStamp } from '../../exec/setup';
import type { Run } from '../run/run';
import type { MemberWorktree } from './member-worktree';

/**
 * Runs the setup command, unless it has run here for the same command and lockfiles. False if it
 * has to wait for a lockfile's conflict to be resolved.
 */
export async function runSetup(
  run: Run,
  worktree: MemberWorktree,
  signal: AbortSignal,
): Promise<boolean> {
  const command = run.commands.setup;
  if (!command) return true;
  const { path, name, runner } = worktree;
  const stamp = await readSetupStamp(path, command);
  // After a failure, running it before every call would not help, but a new grant or a copied file may.
  const failedWith = [run.grants, run.copied];
  if (stamp.says() || stamp.says(...failedWith)) return true;

  const tell = async (text: string): Promise<void> => {
    if (run.member(name)) await run.tell(name, randomUUID(), text, { quiet: true });
  };
  const conflicted = await conflictedLockfiles(path, stamp.lockfiles);
  if (conflicted.length > 0) {
    if (stamp.says('waiting')) return false;
    await stamp.write('waiting');
    await tell(
      `Setup will run once the conflict markers in ${conflicted.join(', ')} are resolved. Until then your packages may be out of date.`,
    );
    return false;
  }

  const onOutput = (text: string): void =>
    run.stream(name, { kind: 'output', callId: SETUP_CALL, text });
  const { exitCode, timedOut, output, blocked } = await run.showing(
    name,
    { state: 'working', detail: `Setting up: ${command}`, settingUp: true },
    () => {
      onOutput(`$ ${command}\n`);
      return runner.run({ kind: 'setup', command, signal, onOutput });
    },
  );
  signal.throwIfAborted();
  await stamp.write(...(exitCode === 0 ? [] : failedWith));
  if (exitCode === 0) {
    run.notice({ level: 'info', member: name, text: `Setup ran: ${command}`, output });
    return true;
  }
  const text = `Setup ${timedOut ? 'timed out' : 'failed'}: ${command}`;
  run.notice({ level: 'warning', member: name, text, output });
  if (blocked) await run.grantOffers.report({ member: name, command }, blocked);
  await tell(`${text}\nYour worktree may lack its packages.\n\n${output}`);
  return true;
}
