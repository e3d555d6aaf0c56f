import { createHash, randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SETUP_CALL } from '../../../shared/log';
import { lineIn } from '../../git/paths';
import { adminNamedBy } from '../../git/worktree/admin';
import type { Run } from '../run/run';
import { conflictedAmong, lockfilesIn } from './lockfiles';
import type { MemberWorktree } from './member-worktree';

/** In the admin folder, so that it goes with the worktree: what setup last ran for. */
const STAMP = 'kumiki-setup';

const digest = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex');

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
  const lockfiles = await lockfilesIn(path);
  const stamps = {
    passed: digest(command, lockfiles),
    // Running it before every call would not help, but a new grant or a copied file may.
    failed: digest(command, lockfiles, run.grants, run.copied),
    waiting: digest(command, lockfiles, 'waiting'),
  };
  const stampFile = join(await adminNamedBy(path), STAMP);
  const stamp = await lineIn(stampFile);
  if (stamp === stamps.passed || stamp === stamps.failed) return true;

  const tell = async (text: string): Promise<void> => {
    if (run.member(name)) await run.tell(name, randomUUID(), text, { quiet: true });
  };
  const conflicted = await conflictedAmong(path, lockfiles);
  if (conflicted.length > 0) {
    if (stamp === stamps.waiting) return false;
    await writeFile(stampFile, stamps.waiting);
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
  await writeFile(stampFile, exitCode === 0 ? stamps.passed : stamps.failed);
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
