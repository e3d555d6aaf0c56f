import { app, dialog } from 'electron';
import type { Connection } from '../client/connection';
import type { Hosts } from './hosts/hosts';
import type { Log } from './log';
import type { TrayItem } from './tray';
import type { MainWindow } from './window/window';

interface Parts {
  connection: Connection;
  page: () => Connection;
  hosts: Hosts;
  window: MainWindow;
  tray: TrayItem;
  log: Log;
}

/**
 * Closing the window leaves a team at work. Quitting asks if one works here, and then lets the
 * runtime put its runs down in order; the teams of hosts go on.
 */
export function guardQuit({ connection, page, hosts, window, tray, log }: Parts): void {
  let isAsking = false;
  let isLeaving = false;
  let hasClosed = false;

  async function leave(): Promise<void> {
    if (isLeaving) return;
    isLeaving = true;
    await window.remember();
    window.native.hide();
    await Promise.all([page().close(), connection.close(), hosts.close()]).catch((error: unknown) =>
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

  async function onClose(): Promise<void> {
    const isAtWork =
      hosts.views.some(({ teams }) => teams.some(({ state }) => state === 'running')) ||
      (await connection.call('runtime.running', {})).length > 0;
    // On macOS an app always outlives its window.
    if (!isAtWork && process.platform !== 'darwin') return leave();
    await window.remember();
    await tray.putWindowAway();
  }

  app.on('before-quit', (event) => {
    if (hasClosed) return;
    event.preventDefault();
    void askThenLeave();
  });

  window.native.on('close', (event) => {
    if (hasClosed) return;
    event.preventDefault();
    void onClose();
  });

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void leave());
}
