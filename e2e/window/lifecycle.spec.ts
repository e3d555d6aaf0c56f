import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { electronFlags } from '../../src/main/cli/electron';
import { ensureElectron } from '../../scripts/setup/electron';
import { hold } from '../../test/support/model';
import { ENTRY } from '../support/desktop';
import { expect, test } from '../support/test';
import { button, launchAtWork, members, teams, topBar } from './moves';

test('a reload or a crash of the page does not disturb the team', async ({ desktop }) => {
  const held = hold();
  const { page, server } = await launchAtWork(desktop, held);
  const requests = server.requestsOf('alice').length;

  await page.reload();
  await expect(page.getByRole('main').getByText('Writing the cart')).toBeVisible();
  await expect(members(page).getByRole('button', { name: /^alice/ })).toBeVisible();

  // Playwright gives a crashed page up, so from here on the page is read through the main process.
  const shown = () =>
    desktop.app.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.executeJavaScript('document.body.innerText'),
    );
  await desktop.app.evaluate(async ({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    const loaded = new Promise((done) => webContents.once('did-finish-load', done));
    process.kill(webContents.getOSProcessId(), 'SIGKILL');
    await loaded;
  });
  await expect.poll(shown).toContain('Writing the cart');
  expect(server.requestsOf('alice')).toHaveLength(requests);

  held.release();
  await expect.poll(shown).toContain('1 of 1 landed');
  expect(readFileSync(join(desktop.env.KUMIKI_HOME, 'kumiki.log'), 'utf8')).toContain(
    "The page's process ended",
  );
});

test('quitting with work under way asks first, and the next start goes on', async ({ desktop }) => {
  const held = hold();
  const { page } = await launchAtWork(desktop, held);
  await desktop.resize([1100, 720]);
  const bounds = () =>
    desktop.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());
  const { width, height } = await bounds();
  const quit = () => desktop.app.evaluate(({ app }) => void setImmediate(() => app.quit()));

  const asked = await desktop.answerMessageBoxes('Cancel');
  await quit();
  await expect.poll(asked).toEqual(['Quit while shop is at work?']);
  await expect(teams(page).getByText(/^Running/)).toBeVisible();

  await desktop.answerMessageBoxes('Quit');
  await Promise.all([desktop.app.waitForEvent('close'), quit()]);
  held.release();

  const reopened = await desktop.launch({ size: null });
  expect(await bounds()).toMatchObject({ width, height });
  await expect(topBar(reopened).getByText('1 of 1 landed')).toBeVisible();
  expect(desktop.repo.show('kumiki/shop/main', 'cart.js')).toBe('cart');
});

test('a team that was paused when the app was killed waits for Resume', async ({ desktop }) => {
  const held = hold();
  const { page, server } = await launchAtWork(desktop, held);
  await button(topBar(page), 'Pause').click();
  await expect(teams(page).getByText(/^Paused/)).toBeVisible();
  await desktop.quit('SIGKILL');
  held.release();
  const requests = server.requests.length;

  const reopened = await desktop.launch();
  await expect(reopened.getByText('The last run was cut off.')).toBeVisible();
  await desktop.call('app.info');
  expect(await desktop.call('team.list')).toMatchObject([{ state: 'interrupted' }]);
  expect(server.requests).toHaveLength(requests);
  await button(topBar(reopened), 'Resume').click();
  await expect(topBar(reopened).getByText('1 of 1 landed')).toBeVisible();
});

test('a second launch hands its folder to the first window', async ({ desktop }) => {
  const page = await desktop.launch();
  const second = spawn(await ensureElectron(), [...electronFlags(), ENTRY, 'shop-api'], {
    cwd: desktop.root,
    env: desktop.env,
    stdio: 'ignore',
  });
  expect(await once(second, 'exit')).toEqual([0, null]);
  await expect(page.getByLabel('Repository')).toHaveValue(desktop.repo.path);
});

test('a closed window leaves the team at work, and a need leads back to it', async ({
  desktop,
}) => {
  const held = hold();
  const trayAnswer = join(desktop.root, 'dbus-send');
  desktop.env.PATH = `${desktop.root}:${desktop.env.PATH}`;
  const { page } = await launchAtWork(desktop, held);
  await desktop.app.evaluate(({ app, BrowserWindow, Notification, Tray }) => {
    // The test's display has no window manager, notification server, dock or tray.
    BrowserWindow.getAllWindows()[0].minimize = () => (globalThis.minimized = true);
    Tray.prototype.setContextMenu = (menu) => (globalThis.trayMenu = menu);
    BrowserWindow.getAllWindows()[0].isFocused = () => false;
    Notification.isSupported = () => true;
    Notification.prototype.show = function () {
      globalThis.notification = this;
    };
    app.setBadgeCount = (count) => (globalThis.badge = count);
  });
  const inMain = (read) => () => desktop.app.evaluate(read);
  const isShown = inMain(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].isVisible());
  const trayItems = inMain(() => globalThis.trayMenu?.items.map(({ label }) => label));
  const closeWith = (hasTray) => {
    writeFileSync(trayAnswer, `#!/bin/sh\necho variant boolean ${hasTray}\n`, { mode: 0o755 });
    return desktop.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
  };
  await closeWith(false);
  await expect.poll(inMain(() => globalThis.minimized)).toBe(true);
  expect(await isShown()).toBe(true);
  await closeWith(true);
  await expect.poll(trayItems).toEqual(['Nothing needs you', '', 'Open Kumiki', 'Quit']);
  expect(await isShown()).toBe(false);
  held.release();
  await expect.poll(trayItems).toContain('shop: Every task has landed.');

  await expect
    .poll(() => desktop.app.evaluate(() => [globalThis.notification?.title, globalThis.badge]))
    .toEqual(['shop needs you', 1]);
  await desktop.app.evaluate(() => globalThis.notification.emit('click'));
  await expect(page.getByRole('main', { name: 'Needs you' })).toContainText('shop');
  expect(await isShown()).toBe(true);

  // With no team at work, closing it quits.
  await expect.poll(() => desktop.call('runtime.running')).toEqual([]);
  await Promise.all([desktop.app.waitForEvent('close'), closeWith(true)]);
});
