import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { bash, cast, complete, createTask, on, spawn, story } from '../../test/support/model';
import { BUILD } from '../support/desktop';
import { expect, test } from '../support/test';
import { button, fillNewTeam, oneTask } from './moves';

const KEY = 'sk-ant-typed-into-the-window';

const filesWithKey = ({ root }) =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(KEY));

test('the page has no Node, and can load, open and ask for nothing', async ({ desktop }) => {
  const visits = [];
  const server = createServer((request, response) =>
    response.end(String(visits.push(request.url))),
  );
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  const page = await desktop.launch();

  const preferences = await desktop.app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
  });

  const seen = await page.evaluate(async (url) => {
    const outcome = (promise) =>
      promise.then(
        () => 'loaded',
        () => 'refused',
      );
    document.body.append(
      Object.assign(document.createElement('script'), { text: 'window.ran = 1' }),
    );
    return {
      node: [typeof require, typeof process],
      bridge: Object.keys(window.kumiki),
      inlineScript: window.ran,
      fetch: await outcome(fetch(url, { mode: 'no-cors' })),
      image: await outcome(Object.assign(new Image(), { src: url }).decode()),
      outsideItsFolder: await outcome(import('kumiki://app/..%2Fmain/cli.js')),
      popup: window.open(url),
      notifications: await Notification.requestPermission(),
    };
  }, url);
  expect(seen).toEqual({
    node: ['undefined', 'undefined'],
    bridge: ['platform', 'call', 'listen'],
    inlineScript: undefined,
    fetch: 'refused',
    image: 'refused',
    outsideItsFolder: 'refused',
    popup: null,
    notifications: 'denied',
  });

  await expect(desktop.call('constructor')).rejects.toThrow('no such command');
  await expect(desktop.call('team.watch', { team: 7 })).rejects.toThrow('team:');
  await expect(desktop.call('desktop.openLink', { url: `file://${desktop.root}` })).rejects.toThrow(
    'url:',
  );

  const fromOtherWindow = await desktop.app.evaluate(
    async ({ BrowserWindow }, preload) => {
      const other = new BrowserWindow({ show: false, webPreferences: { preload } });
      await other.loadURL('data:text/html,other');
      const reply = await other.webContents.executeJavaScript('kumiki.call("team.list", {})');
      other.destroy();
      return reply;
    },
    join(BUILD, 'preload/index.cjs'),
  );
  expect(fromOtherWindow).toMatchObject({ ok: false, code: 'refused' });

  const wasPrevented = await desktop.app.evaluate(({ BrowserWindow }, url) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    void webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`);
    return new Promise((done) =>
      webContents.once('will-frame-navigate', (event) => done(event.defaultPrevented)),
    );
  }, url);
  expect(wasPrevented).toBe(true);
  expect(visits).toEqual([]);
  server.close();
});

test('with no keyring a key is used, is said to be in memory, and reaches no file', async ({
  desktop,
}) => {
  delete desktop.env.ANTHROPIC_API_KEY;
  await desktop.serve(oneTask(), { key: KEY });
  const page = await desktop.launch();
  await desktop.app.evaluate(
    ({ safeStorage }) => ((safeStorage.isEncryptionAvailable = () => false), 0),
  );
  await page.getByLabel('Anthropic API key').fill(` ${KEY} `);
  await page.keyboard.press('Enter');
  await expect(page.getByText(/kept in memory only/)).toBeVisible();

  await button(await fillNewTeam(desktop, { Goal: 'Add a cart' }), 'Start team').click();
  await expect(page.getByRole('main').getByText('Every task has landed.')).toBeVisible();
  const answers = await Promise.all(
    ['app.info', 'app.doctor', 'settings.read'].map((name) => desktop.call(name)),
  );
  expect(JSON.stringify(answers) + (await page.content())).not.toContain(KEY);

  await desktop.quit();
  expect(filesWithKey(desktop)).toEqual([]);
});

test('no command, check or editor gets the window’s open files, or its priority', async ({
  desktop,
}) => {
  // Not 3, which `ls` opens to read the list, nor 9, by which the shell follows its jobs.
  const list = 'echo open: $(ls /dev/fd | grep -vx "[39]")';
  const server = await desktop.serve(
    cast({
      'team-lead': story(on('prompt', [createTask('Cart'), spawn('alice')], 'Started.')),
      alice: story(
        on(
          'task_assignment',
          bash(`${list} | tee cart.js; node -p 'String(os.getPriority())'`),
          complete(),
        ),
      ),
    }),
  );
  await desktop.launch();
  const options = { check: list };
  await desktop.call('team.run', { name: 'shop', repo: desktop.repo.path, goal: 'Go', options });
  const { tasks } = await desktop.call('team.wait', { team: 'shop' });
  expect(server.requestsOf('alice').at(-1).result.text).toMatch(/^open: 0 1 2\n\d+$/);
  expect(tasks[0].metadata.kumiki.check.output.trim()).toBe('open: 0 1 2');

  const seen = join(desktop.root, 'seen');
  await desktop.call('settings.write', { settings: { editor: `${list} >'${seen}' # $1` } });
  await desktop.call('desktop.openFolder', { host: '', path: desktop.repo.path, in: 'editor' });
  await expect.poll(() => readFileSync(seen, 'utf8')).toBe('open: 0 1 2\n');
});
