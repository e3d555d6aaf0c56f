import { openChat, runTeam } from './support/chat';
import { DEV_PROJECT, pageAt, servingTeam } from './support/dev-server';
import { expect, expectAccessible, test } from './support/test';

test('a dev server opens in the browser from a log’s header, and from Try it', async ({
  desktop,
}) => {
  desktop.repo.commit(DEV_PROJECT);
  const { script, held } = servingTeam();
  await runTeam(desktop, script);
  const { app, page } = desktop;
  await app.evaluate(({ shell }) => {
    globalThis.opened = [];
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  const openFrom = async (part) => {
    await part.getByRole('button', { name: /^Open :\d+$/ }).click();
    await expect.poll(() => app.evaluate(() => globalThis.opened)).toHaveLength(1);
    return app.evaluate(() => globalThis.opened.pop());
  };

  const chat = await openChat(desktop, 'alice');
  const hers = await openFrom(chat);
  expect(await pageAt(hers)).toBe('cart');
  held.release();
  await desktop.call('team.wait', { team: 'shop' });
  await expect.poll(() => pageAt(hers)).toBe('gone');
  await expect(chat.getByRole('button', { name: /^Open :/ })).toBeHidden();

  await page.keyboard.press('ControlOrMeta+K');
  await page.getByRole('option', { name: /Try the team/ }).click();
  const dialog = page.getByRole('dialog', { name: 'Try it' });
  await expect(dialog.getByLabel('Dev server')).toHaveValue('npm run dev');
  await dialog.getByRole('button', { name: 'Start' }).click();
  await expect(dialog).toContainText('Ready at');
  const first = await openFrom(dialog);
  expect(await pageAt(first)).toBe('cart');
  await expectAccessible(desktop);
  await dialog.getByRole('button', { name: 'Stop' }).click();
  await expect(dialog).toContainText('It was stopped.');
  await expect.poll(() => pageAt(first)).toBe('gone');

  await dialog.getByRole('button', { name: 'Start' }).click();
  const second = await openFrom(dialog);
  await page.keyboard.press('Escape');
  await expect.poll(() => pageAt(second)).toBe('gone');
});
