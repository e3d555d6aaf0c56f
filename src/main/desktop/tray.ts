import { app, Menu, type MenuItemConstructorOptions, nativeImage, Tray } from 'electron';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import icon from '../../../resources/window-icon.png?asset';
import { plural } from '../../shared/format';
import type { MainWindow } from './window/window';

const MOST_ITEMS = 8;
const ITEM_LENGTH = 80;
const ASK_MS = 1000;

/** Electron makes a tray item whether or not anything shows it, and GNOME by default does not. */
async function desktopShowsTray(): Promise<boolean> {
  const watcher = 'org.kde.StatusNotifierWatcher';
  const question = [
    ...['--session', '--print-reply', `--dest=${watcher}`, '/StatusNotifierWatcher'],
    ...['org.freedesktop.DBus.Properties.Get', `string:${watcher}`],
    'string:IsStatusNotifierHostRegistered',
  ];
  return promisify(execFile)('dbus-send', question, { timeout: ASK_MS }).then(
    ({ stdout }) => stdout.includes('boolean true'),
    () => false,
  );
}

/** What stands for Kumiki while its window is closed: its Dock item, or one in the tray. */
export class TrayItem {
  #tray?: Tray;
  #needs: string[] = [];

  constructor(private readonly window: MainWindow) {
    window.native.on('show', () => {
      this.#tray?.destroy();
      this.#tray = undefined;
    });
  }

  /** Where there is no tray, the window is only minimised, so that the user can always get it back. */
  async putWindowAway(): Promise<void> {
    const { native } = this.window;
    if (app.dock) native.hide();
    else if (!(await desktopShowsTray())) native.minimize();
    else {
      native.hide();
      this.#tray ??= new Tray(nativeImage.createFromPath(icon).resize({ width: 48 })).on(
        'click',
        () => this.window.bringToFront(),
      );
      this.#draw();
    }
  }

  /** One line for each thing that needs the user. */
  show(needs: string[]): void {
    if (needs.join('\n') === this.#needs.join('\n')) return;
    this.#needs = needs;
    this.#draw();
  }

  #draw(): void {
    const count = this.#needs.length;
    const summary =
      count > 0 ? `${plural(count, 'thing needs', 'things need')} you` : 'Nothing needs you';
    const items: MenuItemConstructorOptions[] = [
      { label: summary, enabled: false },
      ...this.#needs.slice(0, MOST_ITEMS).map((text) => ({
        label: text.replace(/\s+/g, ' ').slice(0, ITEM_LENGTH).replaceAll('&', '&&'),
        click: () => this.window.runAction('view.needs'),
      })),
    ];
    app.dock?.setMenu(Menu.buildFromTemplate(items));
    this.#tray?.setToolTip(`Kumiki: ${summary.toLowerCase()}`);
    this.#tray?.setContextMenu(
      Menu.buildFromTemplate([
        ...items,
        { type: 'separator' },
        { label: 'Open Kumiki', click: () => this.window.bringToFront() },
        { label: 'Quit', click: () => app.quit() },
      ]),
    );
  }
}
