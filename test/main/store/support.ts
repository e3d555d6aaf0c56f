import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Home } from '../../../src/main/store/home';
import { scratch } from '../../support/scratch';

export const configOf = (name, more = {}) => ({
  formatVersion: 1,
  name,
  createdAt: 1,
  repo: '/shop',
  base: 'main',
  baseCommit: 'abc',
  branch: 'kumiki/shop/main',
  allow: [],
  members: [],
  formerMembers: [],
  options: { mode: 'default', plans: 'lead', teammates: 8, review: false },
  ...more,
});

export const taskOf = (id, more = {}) => ({
  id: String(id),
  subject: `Task ${id}`,
  description: '',
  status: 'pending',
  blocks: [],
  blockedBy: [],
  ...more,
});

/** Writes in place and takes no lock, as a careless script does. */
export function put(path, value) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof value === 'string' ? value : JSON.stringify(value));
}

export const get = (path) => JSON.parse(readFileSync(path, 'utf8'));

export async function makeTeam(config = {}, root = join(scratch(), 'home')) {
  const home = new Home(root);
  const store = await home.createTeam(configOf('shop', config));
  return {
    home,
    store,
    tasks: store.tasks,
    mail: store.mail,
    /** It shares only the files, like another process. */
    reopen: () => new Home(root).team('shop'),
    taskFile: (id) => join(store.tasks.dir, `${id}.json`),
    inboxFile: (name) => join(store.dir, 'inboxes', `${name}.json`),
  };
}

/** Another process, which runs the jobs of worker.ts. `shell` sets its limits. */
export async function startWorker(shell = '') {
  const child = fork(new URL('worker.ts', import.meta.url), {
    execPath: '/bin/sh',
    execArgv: ['-c', `${shell}\nexec "$@"`, 'sh', process.execPath, '--import', 'tsx'],
  });
  const exited = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), exited);
  onTestFinished(async () => void (await kill()));
  await once(child, 'message');
  const run = async (home, job, ...args) => {
    child.send({ root: home.root, job, args });
    const [answer] = await Promise.race([once(child, 'message'), exited.then(() => [{}])]);
    return answer.result;
  };
  return { pid: child.pid, run, kill };
}
