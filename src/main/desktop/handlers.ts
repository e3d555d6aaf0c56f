import { clipboard, dialog, shell } from 'electron';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Handlers } from '../../shared/contract';
import type { desktopCommands } from '../../shared/contract/desktop';
import { KumikiError } from '../../shared/errors';
import { LOCAL } from '../../shared/hosts/host-teams';
import { LIMITS } from '../../shared/limits';
import { decodeImport } from '../../shared/transfer/decode';
import type { Connection } from '../client/connection';
import { readClientSettings } from '../client/settings';
import { hostHandlers } from './hosts/handlers';
import type { Hosts } from './hosts/hosts';
import type { KeyStore } from './key-store';
import type { Log } from './log';
import { setMenu } from './window/menu';
import { openFolderOnHost, openFolderWith, requireFolder } from './open-folder';
import type { MainWindow } from './window/window';

interface Desktop {
  connection: Connection;
  window: MainWindow;
  keys: KeyStore;
  hosts: Hosts;
  hasEnvironment: Promise<void>;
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
  hosts,
  hasEnvironment,
  log,
}: Desktop): Handlers<typeof desktopCommands> {
  const revealLog = (): void => shell.showItemInFolder(log.path);

  /** Each host has a store of its own, so a key goes only where it was entered. */
  async function changeKey(
    host: string,
    change: (store: KeyStore) => Promise<void>,
  ): Promise<void> {
    const owner = host === LOCAL ? { keys, call: connection.call } : await hosts.get(host);
    const store = await owner.keys;
    await change(store);
    await owner.call('runtime.setKey', { key: store.current });
  }

  async function pick(kind: 'openDirectory' | 'openFile'): Promise<string | null> {
    const { filePaths } = await dialog.showOpenDialog(window.native, { properties: [kind] });
    return filePaths[0] ?? null;
  }

  return {
    ...hostHandlers(hosts, window, hasEnvironment),
    'desktop.pickFolder': () => pick('openDirectory'),
    'desktop.takeFolder': () => Promise.resolve(window.takeFolder()),
    'desktop.openLink': ({ url }) => shell.openExternal(new URL(url).href),
    'desktop.copy': ({ text }) => Promise.resolve(clipboard.writeText(text)),
    'desktop.setMenu': ({ items }) => Promise.resolve().then(() => setMenu(window, items, log)),
    'desktop.revealLog': () => Promise.resolve().then(revealLog),
    'desktop.saveKey': ({ host, kind, secret }) =>
      changeKey(host, (store) => store.save({ [kind]: secret })),
    'desktop.hasKey': () => {
      const { ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN } = process.env;
      return Promise.resolve([keys.current, ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN].some(Boolean));
    },
    'desktop.forgetKey': ({ host }) => changeKey(host, (store) => store.forget()),

    async 'desktop.openFolder'({ host, path, in: program }) {
      if (host !== LOCAL) {
        if (program !== 'editor') throw new KumikiError('refused', `That folder is on ${host}.`);
        const { view } = await hosts.get(host);
        return openFolderOnHost(view, (await readClientSettings()).editor, path);
      }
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
