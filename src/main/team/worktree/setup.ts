import { createHash, randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SETUP_CALL } from '../../../shared/log';
import { LOCKFILES } from '../../agent/project/manifest';
import { lineIn } from '../../git/paths';
import { gitText } from '../../git/run';
import { adminNamedBy } from '../../git/worktrees';
import { isBoxed } from '../member/access';
import type { Run } from '../run';
import type { Workspace } from './workspace';

/** In the admin folder, so that it goes with the worktree: what setup last ran for. */
const STAMP = 'kumiki-setup';
const TIMEOUT_MS = 30 * 60_000;

/** Runs the setup command, unless it has run here for the same command and lockfiles. */
export async function runSetup(run: Run, workspace: Workspace, signal: AbortSignal): Promise<void> {
  const command = run.commands.setup;
  if (!command) return;
  const { path, name, bench } = workspace;
  const patterns = LOCKFILES.map((file) => `:(glob)**/${file}`);
  const lockfiles = await gitText(path, ['ls-files', '--stage', '--', ...patterns]);
  const stamp = createHash('sha256').update(`${command}\0${lockfiles}`).digest('hex');
  const stampFile = join(await adminNamedBy(path), STAMP);
  if ((await lineIn(stampFile)) === stamp) return;

  const onOutput = (text: string): void =>
    run.stream(name, { kind: 'output', callId: SETUP_CALL, text });
  const { exitCode, timedOut, output } = await run.showing(
    name,
    { state: 'working', detail: `Setting up: ${command}`, settingUp: true },
    () => {
      onOutput(`$ ${command}\n`);
      return bench.run({ command, timeoutMs: TIMEOUT_MS, signal, onOutput, boxed: isBoxed(run) });
    },
  );
  signal.throwIfAborted();
  // A failure is stamped too: its member is told, and running it before every call would not help.
  await writeFile(stampFile, stamp);
  if (exitCode === 0) {
    run.notice({ level: 'info', member: name, text: `Setup ran: ${command}`, output });
    return;
  }
  const text = `Setup ${timedOut ? 'timed out' : 'failed'}: ${command}`;
  run.notice({ level: 'warning', member: name, text, output });
  if (!run.member(name)) return;
  await run.tell(name, randomUUID(), `${text}\nYour worktree may lack its packages.\n\n${output}`, {
    quiet: true,
  });
}
