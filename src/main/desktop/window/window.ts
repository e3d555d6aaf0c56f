import { app, BrowserWindow, dialog, nativeTheme } from 'electron';
import icon from '../../../../resources/window-icon.png?asset';
import { EVENTS_CHANNEL, type WindowEvent } from '../../../shared/bridge';
import type { Log } from '../log';
import { PAGE_URL } from './page';
import { placeWindow, type WindowState, writeWindowState } from './window-state';

/** Twenty streaming teammates cost the page one message a frame. */
const BATCH_MS = 16;
/** A page that dies again within this time is not reloaded without asking. */
const CRASH_LOOP_MS = 10_000;

/** The one window. It lives as long as the app, and holds nothing that a team needs. */
export class MainWindow {
  readonly native: BrowserWindow;
  #queue: WindowEvent[] = [];
  #folder?: string;
  #lastCrash = 0;

  constructor(
    state: WindowState,
    preload: string,
    private readonly log: Log,
  ) {
    nativeTheme.themeSource = state.theme;
    this.native = new BrowserWindow({
      ...placeWindow(state),
      minWidth: 980,
      minHeight: 560,
      title: 'Kumiki',
      icon,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#111215' : '#f7f7f8',
      webPreferences: {
        preload,
        sandbox: true,
        contextIsolation: true,
        nodeIntegration: false,
        spellcheck: false,
      },
    });
    if (state.maximized) this.native.maximize();

    const contents = this.native.webContents;
    contents.on('console-message', ({ level, message }) => {
      if (level === 'error') log.error(`In the page: ${message}`);
    });
    contents.on('render-process-gone', (_event, { reason }) => void this.#recover(reason));
    this.#load();
  }

  send(event: WindowEvent): void {
    if (this.#queue.push(event) === 1) setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): void {
    const events = this.#queue;
    this.#queue = [];
    if (events.length === 0 || this.native.isDestroyed()) return;
    if (!this.native.webContents.isCrashed()) this.native.webContents.send(EVENTS_CHANNEL, events);
  }

  /** Calls `listener` when the page is reloaded or dies. */
  onPageGone(listener: () => void): void {
    this.native.webContents.on('did-navigate', listener).on('render-process-gone', listener);
  }

  bringToFront(): void {
    if (this.native.isMinimized()) this.native.restore();
    this.native.show();
    this.native.focus();
  }

  /** Brings the window up, and has the page run one of its actions. */
  runAction(id: string): void {
    this.bringToFront();
    this.send({ type: 'action', id });
  }

  /** It is kept until the page takes it, since the page may still be loading. */
  offerFolder(folder: string | undefined): void {
    if (folder === undefined) return;
    this.#folder = folder;
    this.send({ type: 'folder' });
  }

  takeFolder(): string | null {
    const folder = this.#folder ?? null;
    this.#folder = undefined;
    return folder;
  }

  async remember(): Promise<void> {
    await writeWindowState(this.native).catch((error: unknown) =>
      this.log.error('Could not remember the window', error),
    );
  }

  #load(): void {
    this.native
      .loadURL(PAGE_URL)
      .catch((error: unknown) => this.log.error('Could not load the page', error));
  }

  async #recover(reason: string): Promise<void> {
    this.log.error(`The page's process ended: ${reason}`);
    if (Date.now() - this.#lastCrash < CRASH_LOOP_MS) {
      const { response } = await dialog.showMessageBox(this.native, {
        type: 'error',
        message: 'The window keeps crashing.',
        detail: `Your teams are still at work. The log is at ${this.log.path}.`,
        buttons: ['Reload', 'Quit'],
        cancelId: 0,
      });
      if (response === 1) app.quit();
    }
    this.#lastCrash = Date.now();
    // Navigating from inside the event that reports the crash can take the main process down too.
    setImmediate(() => this.native.isDestroyed() || this.#load());
  }
}
