/** Joins the API to the window. */
import { app, nativeTheme } from 'electron';
import type { Reply } from '../../shared/bridge';
import { type ApiCommandName, apiCommands, type InputOf } from '../../shared/contract';
import { desktopCommands } from '../../shared/contract/desktop';
import { KumikiError, messageOf } from '../../shared/errors';
import { createApi } from '../runtime';
import { parseInput } from '../runtime/input';
import { drawAttention } from './attention';
import { trustSystemCertificates } from './certificates';
import { desktopHandlers } from './handlers';
import { keepAwake } from './keep-awake';
import { KeyStore } from './key-store';
import type { Log } from './log';
import { addContextMenu } from './menu';
import { guardQuit } from './quit';
import { resumeInterrupted } from './resume';
import { adoptShellEnv } from './shell-env';
import { Watches } from './watches';
import type { MainWindow } from './window';

export interface Backend {
  answer: (name: unknown, input: unknown) => Promise<Reply>;
}

/** These start no program, so the first screen need not wait for the user's shell to start. */
const NEEDS_NO_ENVIRONMENT = /^(teams\.watch|team\.watch|settings\.read|layout\.read|log\.\w+)$/;

const isIn = <Group extends object>(group: Group, name: unknown): name is keyof Group =>
  typeof name === 'string' && Object.hasOwn(group, name);

export async function startBackend(window: MainWindow, log: Log): Promise<Backend> {
  log.info(`Started on Electron ${process.versions.electron}, ${process.platform}`);
  const hasEnvironment = adoptShellEnv(log).then(() => trustSystemCertificates(log));
  const keys = await KeyStore.open(app.getPath('userData'), log);
  const api = createApi({
    label: 'the Kumiki window',
    env: process.env,
    storedKey: () => keys.current,
    wakeTeams: true,
    keepAwake,
  });
  const handlers = desktopHandlers({ api, window, keys, log });
  const watches = new Watches(api);

  api.on((event) => window.send(event));
  window.onPageGone(() => void watches.dropAll());
  addContextMenu(window);
  guardQuit(api, window, log);
  watches
    .overview()
    .then(async ({ teams, needs }) => {
      drawAttention(api, window, needs);
      await hasEnvironment;
      await resumeInterrupted(api, teams, log);
    })
    .catch((error: unknown) => log.error('Could not read the teams', error));

  async function callApi(name: ApiCommandName, input: unknown): Promise<unknown> {
    if (!NEEDS_NO_ENVIRONMENT.test(name)) await hasEnvironment;
    const output = await watches.call(name, input as InputOf<ApiCommandName>);
    if (name === 'settings.read' || name === 'settings.write') {
      nativeTheme.themeSource = apiCommands[name].output.parse(output).theme;
    }
    if (name === 'settings.write') api.keyChanged();
    return output;
  }

  async function dispatch(name: unknown, input: unknown): Promise<unknown> {
    if (isIn(apiCommands, name)) return callApi(name, parseInput(apiCommands[name].input, input));
    if (!isIn(desktopCommands, name)) throw new KumikiError('invalid', 'There is no such command.');
    return handlers[name](parseInput(desktopCommands[name].input, input) as never);
  }

  return {
    async answer(name, input) {
      try {
        return { ok: true, value: await dispatch(name, input) };
      } catch (error) {
        if (error instanceof KumikiError) {
          return { ok: false, code: error.code, message: error.message };
        }
        log.error(`${String(name)} failed`, error);
        const message = `Something went wrong: ${messageOf(error)}. Help › Show log file has more.`;
        return { ok: false, code: 'internal', message };
      }
    },
  };
}
