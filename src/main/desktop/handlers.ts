import { clipboard, dialog, shell } from 'electron';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Handlers } from '../../shared/contract';
import type { desktopCommands } from '../../shared/contract/desktop';
import { KumikiError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import { decodeImport } from '../../shared/transfer/decode';
import type { Connection } from '../client/connection';
import { readClientSettings } from '../client/settings';
import type { KeyStore } from './key-store';
import type { Log } from './log';
import { setMenu } from './window/menu';
import { openFolderWith, requireFolder } from './open-folder';
import type { MainWindow } from './window/window';

interface Desktop {
  connection: Connection;
  window: MainWindow;
  keys: KeyStore;
  log: Log;
}

async function readImport(path: string): Promise<string> {
  if ((await stat(path)).size > LIMITS.importBytes) {
    const limit = `${LIMITS.importBytes / 1e6} MB`;
    throw new KumikiError('invalid', `${basename(path)} is over ${limit}: choose a smaller file.`);
  }
  return decodeImport(await readFile(path));
}

export function desktopHandlers({
  connection,
  window,
  keys,
  log,
}: Desktop): Handlers<typeof desktopCommands> {
  const revealLog = (): void => shell.showItemInFolder(log.path);
  const sendKey = (): Promise<void> => connection.call('runtime.setKey', { key: keys.current });

  async function pick(kind: 'openDirectory' | 'openFile'): Promise<string | null> {
    const { filePaths } = await dialog.showOpenDialog(window.native, { properties: [kind] });
    return filePaths[0] ?? null;
  }

  return {
    'desktop.pickFolder': () => pick('openDirectory'),
    'desktop.takeFolder': () => Promise.resolve(window.takeFolder()),
    'desktop.openLink': ({ url }) => shell.openExternal(new URL(url).href),
    'desktop.copy': ({ text }) => Promise.resolve(clipboard.writeText(text)),
    'desktop.setMenu': ({ items }) => Promise.resolve().then(() => setMenu(window, items, log)),
    'desktop.revealLog': () => Promise.resolve().then(revealLog),
    'desktop.saveKey': ({ kind, secret }) => keys.save({ [kind]: secret }).then(sendKey),
    'desktop.hasKey': () => {
      const { ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN } = process.env;
      return Promise.resolve([keys.current, ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN].some(Boolean));
    },
    'desktop.forgetKey': () => keys.forget().then(sendKey),

    async 'desktop.openFolder'({ path, in: program }) {
      await requireFolder(path);
      // Revealed and not opened: to macOS, a folder named like an app is one to launch.
      if (program === 'files') shell.showItemInFolder(path);
      else await openFolderWith(program, (await readClientSettings())[program], path);
    },

    async 'desktop.saveText'({ name, text }) {
      const choice = await dialog.showSaveDialog(window.native, { defaultPath: basename(name) });
      if (!choice.canceled) await writeFile(choice.filePath, text);
      return !choice.canceled;
    },

    async 'desktop.openText'() {
      const path = await pick('openFile');
      return path === null ? null : readImport(path);
    },
  };
}
