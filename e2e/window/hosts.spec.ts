import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  bash,
  call,
  cast,
  complete,
  createTask,
  hold,
  on,
  spawn,
  story,
  write,
} from '../../test/support/model';
import { makeRepo, repoAt } from '../../test/support/repo';
import { startSshd } from '../../test/support/sshd';
import { BUILD } from '../support/desktop';
import { DEV_PROJECT, pageAt } from '../support/dev-server';
import { expect, expectAccessible, test } from '../support/test';
import { button, chooseForTeam, members, teams, topBar } from './moves';

const KEY = 'sk-ant-made-up-for-the-host';

/** Alice starts a dev server, and then waits for the test before each of her two tasks lands. */
function shopTeam() {
  const [cart, till] = [hold(), hold()];
  const serve = bash(
    'printf cart > page.txt; npm run dev > $TMPDIR/log & until grep -qs Ready $TMPDIR/log; do sleep 0.05; done',
  );
  const plan = [createTask('cart'), createTask('till', { blockedBy: ['1'] }), spawn('alice')];
  const script = cast({
    'team-lead': story(
      on('prompt', plan, 'Started.'),
      on(
        'whole team is idle',
        call('AskUser', { question: 'Ship it?', options: ['Yes'] }),
        'Shipped.',
      ),
    ),
    alice: story(
      on('yours: cart', serve, cart.before(complete())),
      on('yours: till', write('till.js', 'till'), till.before(complete())),
    ),
  });
  return { script, cart, till };
}

let box;
test.afterEach(() => box?.close());

test('a team on a host outlives the connection and the window, and is merged here', async ({
  desktop,
}) => {
  const { script, cart, till } = shopTeam();
  const server = await desktop.serve(script, { key: KEY });
  const env = { ANTHROPIC_API_KEY: undefined };
  box = await startSshd(join(desktop.root, 'box'), { baseUrl: server.url, env });
  desktop.env.PATH = box.PATH;
  const there = makeRepo(join(box.home, 'code', 'shop-api'), DEV_PROJECT, desktop.env);
  there.git('clone', '-q', '.', join(desktop.root, 'clone'));
  const clone = repoAt(join(desktop.root, 'clone'), desktop.env);
  const editor = join(desktop.root, 'code');
  writeFileSync(editor, `#!/bin/sh\necho "$@" > '${editor}.opened'\n`, { mode: 0o755 });
  mkdirSync(box.env.KUMIKI_HOME, { mode: 0o700 });
  writeFileSync(join(box.env.KUMIKI_HOME, 'settings.json'), '{"editor":"false"}');

  let page = await desktop.launch();
  await desktop.call('settings.write', { settings: { editor } });
  clone.commit({ '.kumiki.json': '{"check":"true"}' }, 'Add a check');
  const { trust } = await desktop.call('repo.inspect', { repo: clone.path });
  await desktop.call('repo.trust', { repo: clone.path, digest: trust.digest });
  await desktop.call('team.create', { name: 'shop', repo: clone.path, draft: true });
  const dialog = (name) =>
    page.getByRole('dialog', { name }).or(page.getByRole('alertdialog', { name }));
  const teamRow = (text) => teams(page).getByRole('button', { name: text });
  const offline = () => page.getByRole('main').getByText('box is offline.');

  await test.step('add hosts', async () => {
    await button(page, 'Hosts').click();
    for (const name of ['stranger', 'box']) {
      await dialog('Hosts').getByLabel('Name').fill(name);
      await button(dialog('Hosts'), 'Add host').click();
      await expect(page.getByRole('listitem', { name })).toBeVisible();
    }
    await expect(page.getByRole('listitem', { name: 'stranger' })).toContainText(/Offline.*key/s);
    await expect(page.getByRole('listitem', { name: 'box' })).toContainText('Online');
    await button(page, 'Actions for stranger').click();
    await page.getByRole('menuitem', { name: 'Remove' }).click();
    await button(page, 'Remove the host').click();
    await expect(page.getByRole('listitem', { name: 'stranger' })).toBeHidden();
    await button(dialog('Hosts'), 'Close').click();
  });

  await test.step('start a team there, with a key that is entered for it', async () => {
    await button(teams(page), 'New team').click();
    const form = dialog('New team');
    await form.getByLabel('Goal', { exact: true }).fill('Add a cart');
    const note = { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('Use yen.') };
    await form.locator('[type=file]').setInputFiles(note);
    await expect(form.getByRole('list', { name: 'Attachments' })).toContainText('8 B');
    await form.getByLabel('Run on').selectOption('box');
    await button(form, 'Add a key').click();
    await dialog('Settings of box').getByLabel('API key').fill(KEY);
    await button(dialog('Settings of box'), 'Save').click();
    await button(form, 'Browse…').click();
    await button(page, 'code').click();
    await button(page, 'shop-api Repository').click();
    await expect(dialog('Choose a repository on box')).toContainText(there.path);
    await button(page, 'Choose this folder').click();
    await expect(form.getByLabel('Repository', { exact: true })).toHaveValue(there.path);
    await form.getByLabel('Name', { exact: true }).fill('shop');
    await form.locator('[type=submit]').click();
    await expect(topBar(page)).toContainText('box');
    await cart.reached;
    expect(JSON.stringify(server.requestsOf('team-lead')[0].body)).toContain('Use yen.');
    await expect(teamRow(/^shop/)).toHaveText([/shopboxRunning/, /shopNot started/]);
    expect(await desktop.call('task.list', { team: 'shop' })).toEqual([]);
    expect((await desktop.call('app.info')).key).toBe('environment');
  });

  await test.step('open its dev server and its folder', async () => {
    await desktop.app.evaluate(({ shell }) => {
      shell.openExternal = async (url) => void (globalThis.opened = url);
    });
    await members(page)
      .getByRole('button', { name: /^alice/ })
      .click();
    await page.getByRole('button', { name: /^Open :\d+$/ }).click();
    const opened = () => desktop.app.evaluate(() => globalThis.opened);
    await expect.poll(async () => pageAt(await opened())).toBe('cart');

    await chooseForTeam(page, 'Open the repository in the editor');
    await expect
      .poll(() => existsSync(`${editor}.opened`) && readFileSync(`${editor}.opened`, 'utf8'))
      .toBe(`--folder-uri=vscode-remote://ssh-remote+box${there.path}\n`);
    const reveal = { host: 'box', path: there.path, in: 'files' };
    await expect(desktop.call('desktop.openFolder', reveal)).rejects.toThrow('is on box');
  });

  const composer = () => page.getByRole('textbox', { name: /alice/ });
  await test.step('lose the connection, and catch up', async () => {
    await composer().fill('Half a thought');
    box.cut();
    await expect(offline()).toBeVisible();
    await composer().press('Enter');
    await expect(page.getByRole('alert')).toContainText('box');
    await expect(composer()).toHaveValue('Half a thought');
    cart.release();
    await till.reached;
    await expect(topBar(page)).toContainText('0 of 2 landed');
    await expectAccessible(desktop);
    box.mend();
    await expect(topBar(page)).toContainText('1 of 2 landed');
    await expect(offline()).toBeHidden();
    await expect(page.getByRole('log').getByText('till.js').first()).toBeVisible();
  });

  await test.step('the team goes on with no window, and a new one shows it all', async () => {
    box.cut();
    await desktop.quit();
    till.release();
    await expect.poll(() => there.filesAt('kumiki/shop/main')).toContain('till.js');
    page = await desktop.launch({ size: null });
    await expect(offline()).toBeVisible();
    await expect(teamRow(/^shop/)).toHaveText([/Not started/]);
    box.mend();
    await expect(topBar(page)).toContainText('2 of 2 landed');
    await members(page)
      .getByRole('button', { name: /^alice/ })
      .click();
    await expect(composer()).toHaveValue('Half a thought');
  });

  await test.step('answer it, and merge its branch into the local clone', async () => {
    await teamRow(/Not started/).click();
    await desktop.showView('Needs you');
    const needs = page.getByRole('list', { name: 'Needs you' });
    await expect(needs).toContainText(/shopbox.*Ship it\?/s);
    await needs.getByRole('button', { name: /^Yes/ }).click();
    await expect(needs).toContainText('The run finished');
    await needs.getByRole('button', { name: /Merge into a local clone/ }).click();
    await dialog('Merge into a local clone').getByLabel('Repository').fill(clone.path);
    await button(page, 'Fetch and review').click();
    await expect(dialog('Merge into main')).toContainText('Not checked on this computer');
    await button(dialog('Merge into main'), 'Merge without the check').click();
    await expect(dialog('Merged into main')).toBeVisible();
    expect(readFileSync(join(clone.path, 'till.js'), 'utf8')).toBe('till');
    expect(there.filesAt('main')).not.toContain('till.js');
    await page.keyboard.press('Escape');
    await expect(page.getByText('Nothing needs you')).toBeVisible();
  });

  await test.step('fetch on the command line, then stop the host', async () => {
    const args = [join(BUILD, 'main/cli.js'), 'fetch', 'shop', '--host', 'box'];
    const options = { cwd: clone.path, env: desktop.env, encoding: 'utf8' };
    const { stdout } = await promisify(execFile)(process.execPath, args, options);
    expect(stdout).toContain('Merge it with: kumiki merge kumiki@box/shop');

    await button(page, 'Hosts').click();
    await button(page, 'Actions for box').click();
    await page.getByRole('menuitem', { name: 'Stop' }).click();
    await button(page, 'Stop it').click();
    await expect(page.getByRole('listitem', { name: 'box' })).toContainText('Stopped');
  });
});
