import { app, dialog } from 'electron';
import type { Connection } from '../client/connection';
import type { Log } from './log';
import type { MainWindow } from './window/window';

/** Every way out asks if a team is at work, and then lets the runtime put its runs down in order. */
export function guardQuit(
  connection: Connection,
  page: () => Connection,
  window: MainWindow,
  log: Log,
): void {
  let isAsking = false;
  let isLeaving = false;
  let hasClosed = false;

  async function leave(): Promise<void> {
    if (isLeaving) return;
    isLeaving = true;
    await window.remember();
    window.native.hide();
    await Promise.all([page().close(), connection.close()]).catch((error: unknown) =>
      log.error('Could not end cleanly', error),
    );
    log.info('Quit');
    await log.flush();
    hasClosed = true;
    app.quit();
  }

  async function askThenLeave(): Promise<void> {
    const teams = await connection.call('runtime.running', {});
    if (teams.length === 0 || isLeaving) return leave();
    if (isAsking) return;

    isAsking = true;
    window.bringToFront();
    const names = new Intl.ListFormat('en').format(teams);
    const { response } = await dialog.showMessageBox(window.native, {
      type: 'question',
      message: `Quit while ${names} ${teams.length === 1 ? 'is' : 'are'} at work?`,
      detail:
        'Running commands are ended. The work is kept, and goes on when you open Kumiki again.',
      buttons: ['Cancel', 'Quit'],
      defaultId: 0,
      cancelId: 0,
    });
    isAsking = false;
    if (response === 1) await leave();
  }

  app.on('before-quit', (event) => {
    if (hasClosed) return;
    event.preventDefault();
    void askThenLeave();
  });

  window.native.on('close', (event) => {
    if (hasClosed) return;
    event.preventDefault();
    // On macOS an app outlives its window, and so do the teams.
    if (process.platform === 'darwin') window.native.hide();
    else void askThenLeave();
  });

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void leave());
}
