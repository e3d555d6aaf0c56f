import { execa } from 'execa';
import { fileURLToPath } from 'node:url';
import { KumikiError } from '../../shared/errors';
import { electronFlags, findOrDownloadElectron, hasDisplay } from './electron';
import { STOP_SIGNALS } from './signals';

/** Runs the window's process until it quits. `app` is its built entry point. */
export async function openWindow(app: URL, folder: string | undefined): Promise<void> {
  if (!hasDisplay()) {
    throw new KumikiError(
      'refused',
      'There is no display to open the window on: set DISPLAY, or stay in the terminal with kumiki demo or kumiki run.',
    );
  }
  const electron = await findOrDownloadElectron();
  if (!electron) {
    throw new KumikiError(
      'not_found',
      'Electron could not be downloaded ("npx install-electron" shows why): set ELECTRON_MIRROR to a mirror that you can reach, or run "npm run setup" in a checkout of Kumiki.',
    );
  }

  const args = [...electronFlags(), fileURLToPath(app), ...(folder === undefined ? [] : [folder])];
  const window = execa(electron, args, {
    stdio: 'inherit',
    reject: false,
    forceKillAfterDelay: false,
    // Terminals inside some editors set it, and Electron would then start as plain Node.
    env: { ELECTRON_RUN_AS_NODE: undefined },
  });
  // The window quits in its own time, once it has stopped its teams.
  for (const signal of STOP_SIGNALS) process.on(signal, () => window.kill());
  const { failed, exitCode, signal } = await window;
  if (failed) {
    const cause = signal ?? `exit code ${exitCode ?? 'unknown'}`;
    throw new KumikiError('internal', `The window ended with ${cause}: see docs/installing.md.`);
  }
}
