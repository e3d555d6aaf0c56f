/** Only what the first frame needs is imported here; the runtime loads while the page does. */
import { app, dialog, Menu } from 'electron';
import Module from 'node:module';
import { join, resolve } from 'node:path';
import { homeRoot, logFileIn } from '../lib/home-root';
import { answerCalls } from './ipc';
import { Log } from './log';
import { setMenu } from './window/menu';
import { registerScheme, servePage } from './window/page';
import { lockDown } from './window/security';
import { MainWindow } from './window/window';
import { readWindowState } from './window/window-state';

interface CompileCache {
  enableCompileCache: (folder: string) => void;
}

const build = join(import.meta.dirname, '..');

/** Unpackaged, the first argument that is no switch names the app itself. */
function folderArgument(): string | undefined {
  const operands = process.argv.slice(1).filter((argument) => !argument.startsWith('-'));
  const folder = operands[process.defaultApp ? 1 : 0];
  return folder === undefined ? undefined : resolve(folder);
}

/** The page uses no network, so Chromium need not start a process for it. */
function spareNetworkProcess(): void {
  const features = [app.commandLine.getSwitchValue('enable-features'), 'NetworkServiceInProcess2'];
  app.commandLine.appendSwitch('enable-features', features.filter(Boolean).join(','));
}

async function start(log: Log): Promise<void> {
  const [state] = await Promise.all([readWindowState(), app.whenReady()]);
  lockDown();
  servePage(join(build, 'renderer'));
  const window = new MainWindow(state, join(build, 'preload/index.cjs'), log);
  // Before the page is laid out, since a menu bar takes some of its height.
  setMenu(window, [], log);
  window.offerFolder(folderArgument());

  app.on('second-instance', (_event, _argv, _cwd, data) => {
    window.offerFolder((data as { folder?: string }).folder);
    window.bringToFront();
  });
  app.on('activate', () => window.bringToFront());

  const backend = import('./backend').then(({ startBackend }) => startBackend(window, log));
  answerCalls(window, backend, log);
  await backend;
}

const home = homeRoot(process.env);
app.setName('Kumiki');
// The single-instance lock lives in this folder, so there is one window for each home.
app.setPath('userData', join(home, 'window'));

if (app.requestSingleInstanceLock({ folder: folderArgument() })) {
  const log = new Log(logFileIn(home));
  process.on('uncaughtException', (error) => log.error('Uncaught exception', error));
  process.on('unhandledRejection', (error) => log.error('Unhandled rejection', error));
  process.on('warning', ({ message }) => log.error(message));
  // Electron's Node has this, and the older Node that the types describe does not.
  (Module as unknown as CompileCache).enableCompileCache(join(home, 'window', 'compiled'));
  // Saves building Electron's default menu.
  Menu.setApplicationMenu(null);
  spareNetworkProcess();
  registerScheme();
  start(log).catch((error: unknown) => {
    log.error('Could not start', error);
    dialog.showErrorBox('Kumiki could not start', `${String(error)}\n\nSee ${log.path}.`);
    void log.flush().then(() => app.exit(1));
  });
} else {
  app.quit();
}
