import { Menu, type MenuItemConstructorOptions, shell } from 'electron';
import type { MenuItem } from '../../../shared/contract/desktop';
import type { Log } from '../log';
import type { MainWindow } from './window';

type Template = MenuItemConstructorOptions[];

const isMac = process.platform === 'darwin';
const separator = { type: 'separator' } as const;
const roles = (...names: MenuItemConstructorOptions['role'][]): Template =>
  names.map((role) => ({ role }));

/**
 * The page handles shortcuts, and the menu only shows them. On macOS a shortcut that is shown is
 * also bound, so those that belong to a text field while one types are left out.
 */
function acceleratorOf({ keys, group }: MenuItem): string | undefined {
  if (!keys?.startsWith('Mod+') || group === 'Edit') return undefined;
  return keys.replace('Mod', 'CommandOrControl').replace('Arrow', '');
}

/** Builds the native menu around the actions that the page offers now. */
export function setMenu(window: MainWindow, items: MenuItem[], log: Log): void {
  const revealLog = (): void => shell.showItemInFolder(log.path);
  const actions = (group: MenuItem['group']): Template =>
    items
      .filter((item) => item.group === group)
      .map((item) => ({
        id: item.id,
        label: item.title.replaceAll('&', '&&'),
        enabled: item.enabled ?? true,
        accelerator: acceleratorOf(item),
        registerAccelerator: false,
        click: () => window.runAction(item.id),
      }));

  const menus: Record<MenuItem['group'], Template> = {
    File: [...actions('File'), separator, ...roles(isMac ? 'close' : 'quit')],
    Edit: [
      ...roles('undo', 'redo'),
      separator,
      ...roles('cut', 'copy', 'paste', 'selectAll'),
      separator,
      ...actions('Edit'),
    ],
    View: [
      ...actions('View'),
      separator,
      ...roles('resetZoom', 'zoomIn', 'zoomOut', 'togglefullscreen'),
      separator,
      ...roles('reload', 'toggleDevTools'),
    ],
    Tasks: actions('Tasks'),
    Team: actions('Team'),
    // Not one of the page's actions, so that it works when the page does not.
    Help: [...actions('Help'), separator, { id: 'log', label: 'Show log file', click: revealLog }],
  };

  const template: Template = Object.entries(menus)
    .filter(([, submenu]) => submenu.length > 0)
    .map(([label, submenu]) => ({ label, submenu }));
  if (isMac) {
    template.unshift({ role: 'appMenu' });
    template.splice(-1, 0, { role: 'windowMenu' });
  }
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}

export function addContextMenu({ native }: MainWindow): void {
  native.webContents.on('context-menu', (_event, { isEditable, selectionText }) => {
    if (!isEditable && selectionText === '') return;
    const template = isEditable ? roles('cut', 'copy', 'paste', 'selectAll') : roles('copy');
    Menu.buildFromTemplate(template).popup({ window: native });
  });
}
