import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { openConnection } from './connection';
import { Home } from '../../src/main/store/home';
import { isolatedEnv } from './env';
import { cast } from './model';
import { makeRepo } from './repo';
import { scratch } from './scratch';
import { serve } from './serve';

export const TEAM = 'shop';
export const BRANCH = `kumiki/${TEAM}/main`;

/** A repository, a scripted model and the API, for one team. `scripts` has one for each member. */
export async function makeWorld(
  scripts,
  { files, server: serverOptions, prepare, ...apiOptions } = {},
) {
  const root = scratch();
  const script = typeof scripts === 'function' ? scripts : cast(scripts);
  const server = await serve(script, serverOptions);
  const env = isolatedEnv(root, server.url);
  await prepare?.({ root, env, server });
  const repo = makeRepo(join(root, 'my shop'), files);
  const home = new Home(env.KUMIKI_HOME);

  /** Each is like another process: it shares only the files. */
  const open = (options = {}) => {
    const opened = openConnection(env, { ...apiOptions, ...options });
    onTestFinished(() => opened.close());
    return opened;
  };
  const api = open();
  const call = (name, input = {}) => api.call(name, { team: TEAM, ...input });
  const start = (options = {}, more = {}) =>
    api.call('team.run', {
      name: TEAM,
      repo: repo.path,
      goal: 'Build the shop.',
      ...more,
      options,
    });
  const finish = () => call('team.wait');

  /** Waits for a pending request that the user must answer. */
  const asked = async (type) => {
    const find = async () =>
      (await call('request.list')).find((one) => one.type === type && one.target === 'user');
    return vi.waitUntil(find, { timeout: 60_000, interval: 20 });
  };

  return {
    root,
    env,
    repo,
    server,
    api,
    open,
    call,
    start,
    finish,
    asked,
    home,
    store: home.team(TEAM),
    /** A folder that sandboxed commands may write, for what a test wants to see of them. */
    async sharedFolder() {
      const folder = join(root, 'shared');
      mkdirSync(folder);
      await home.writeSettings({ sandbox: { write: [folder] } });
      return folder;
    },
    run: (options, more) => start(options, more).then(finish),
    resume: (input = {}) => call('team.resume', input).then(finish),
    answer: async (type, answer) =>
      call('request.answer', { id: (await asked(type)).id, ...answer }),
    state: async (name) => (await call('team.show')).members.find((one) => one.name === name),
    /** All that a member has been told: its letters and its calls' results. */
    log: async (member) => (await call('log.read', { member, limit: 1000 })).entries,
  };
}

export const results = (log) => log.filter(({ kind }) => kind === 'result');
export const errors = (log) =>
  results(log)
    .filter(({ isError }) => isError)
    .map(({ output }) => output);
export const letters = (log, type?) =>
  log.filter((entry) => entry.kind === 'message' && (!type || entry.type === type));
