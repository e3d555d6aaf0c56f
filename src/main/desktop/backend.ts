/** Hosts the runtime, and joins the window to it. */
import { app, nativeTheme } from 'electron';
import { getPriority, setPriority } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import type { Reply } from '../../shared/bridge';
import { apiCommands } from '../../shared/contract';
import { desktopCommands } from '../../shared/contract/desktop';
import { parseInput } from '../../shared/contract/input';
import { KumikiError, messageOf } from '../../shared/errors';
import { allNeeds, hostOf, LOCAL } from '../../shared/hosts/host-teams';
import { hostRuntime } from '../client/in-process';
import { readClientSettings } from '../client/settings';
import { drawAttention } from './attention';
import { desktopHandlers } from './handlers';
import { Hosts } from './hosts/hosts';
import { teamOf } from './hosts/team-ids';
import { keepAwake } from './keep-awake';
import { KeyStore } from './key-store';
import type { Log } from './log';
import { addContextMenu } from './window/menu';
import { pageConnection } from './window/page-connection';
import { guardQuit } from './quit';
import { resumeInterrupted } from '../client/resume';
import { adoptShellEnv } from '../lib/shell-env';
import { TrayItem } from './tray';
import type { MainWindow } from './window/window';

export interface Backend {
  answer: (name: unknown, input: unknown, host: unknown) => Promise<Reply>;
}

/** These start no program, so the first screen need not wait for the user's shell to start. */
const NEEDS_NO_ENVIRONMENT = /^(teams\.watch|team\.watch|settings\.read|layout\.read|log\.\w+)$/;

/** Following pull requests loads much of the runtime, which would hold up the first screen. */
const FOLLOW_AFTER_MS = 3000;

const isIn = <Group extends object>(group: Group, name: unknown): name is keyof Group =>
  typeof name === 'string' && Object.hasOwn(group, name);

export async function startBackend(window: MainWindow, log: Log): Promise<Backend> {
  log.info(`Started on Electron ${process.versions.electron}, ${process.platform}`);
  // Where it may, Chromium puts this thread ahead of other programs. Every build would inherit that.
  if (getPriority() < 0) setPriority(0);
  const hasEnvironment = adoptShellEnv(log);
  const keys = await KeyStore.open(app.getPath('userData'), log);
  const connect = hostRuntime({
    label: 'the Kumiki window',
    env: process.env,
    wakeTeams: true,
    keepAwake,
  });
  // Notifications and quitting outlive every page, so they have a connection of their own.
  const connection = connect();
  const page = pageConnection(connect, window);
  await connection.call('runtime.setKey', { key: keys.current });
  const hosts = new Hosts(hasEnvironment, (event) => window.send(event), log);
  hosts.onChange(() => window.send({ type: 'hosts', hosts: hosts.views }));
  window.onPageGone(() => void hosts.refresh(({ isUsed }) => isUsed));
  const handlers = desktopHandlers({ connection, window, keys, hosts, hasEnvironment, log });
  const tray = new TrayItem(window);

  addContextMenu(window);
  guardQuit({ connection, page, hosts, window, tray, log });
  connection
    .call('teams.watch', {})
    .then(async ({ teams, needs }) => {
      let local = needs;
      const draw = drawAttention(window, tray, allNeeds(local, hosts.views));
      hosts.onChange(() => draw(allNeeds(local, hosts.views)));
      connection.on((event) => {
        if (event.type === 'needs') draw(allNeeds((local = event.needs), hosts.views));
      });
      await hasEnvironment;
      await resumeInterrupted(connection, teams, log);
      await setTimeout(FOLLOW_AFTER_MS, undefined, { ref: false });
      await connection.call('pullRequest.followAll', {});
    })
    .catch((error: unknown) => log.error('Could not read the teams', error));

  async function dispatch(name: unknown, input: unknown, given: unknown): Promise<unknown> {
    if (isIn(desktopCommands, name)) {
      return handlers[name](
        parseInput<unknown>(desktopCommands[name].input, input) as never,
        undefined,
      );
    }
    if (!isIn(apiCommands, name)) throw new KumikiError('invalid', 'There is no such command.');
    const team = teamOf(input);
    const host = team === undefined ? parseInput(z.string().default(LOCAL), given) : hostOf(team);
    if (host !== LOCAL) return (await hosts.get(host)).call(name, input as never);

    // Taken before any wait, so that a call of a page that has gone is not the next page's.
    const { call } = page();
    if (!NEEDS_NO_ENVIRONMENT.test(name)) await hasEnvironment;
    const output = await call(name, input as never);
    if (name === 'settings.read' || name === 'settings.write') {
      nativeTheme.themeSource = (await readClientSettings()).theme;
    }
    return output;
  }

  return {
    async answer(name, input, host) {
      try {
        return { ok: true, value: await dispatch(name, input, host) };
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
