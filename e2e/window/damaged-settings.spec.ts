import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, test } from '../support/test';
import { button, clickNativeMenu } from './moves';

const DAMAGED = '{\n  "editor": "zed",\n  "permissions": { "deny": ["Read(./.env)"] },\n}\n';
const REPAIRED = DAMAGED.replace('},', '}');

async function launchDamaged(desktop) {
  const home = desktop.env.KUMIKI_HOME;
  const file = join(home, 'settings.json');
  mkdirSync(home);
  writeFileSync(file, DAMAGED);
  await desktop.serve(() => 'Hello.');
  const page = await desktop.launch();
  await expect(page.getByText(`${file} cannot be read`).first()).toBeVisible();
  const dialog = page.getByRole('dialog', { name: 'Settings' });
  const stored = () =>
    readdirSync(home)
      .filter((name) => name.startsWith('settings'))
      .sort()
      .map((name) => readFileSync(join(home, name), 'utf8'));
  return { page, dialog, file, stored };
}

test('damaged settings are named in the dialog, which goes on once they are repaired', async ({
  desktop,
}) => {
  const { page, dialog, file, stored } = await launchDamaged(desktop);
  await clickNativeMenu(desktop, 'app.doctor');
  await expect(dialog.getByRole('alert')).toContainText(file);
  // The file may name a gateway, and a check without it would send the key elsewhere.
  await expect(button(dialog, 'Show log file')).toHaveCount(0);
  await page.keyboard.press('Escape');

  await button(page, 'Settings').click();
  await expect(dialog.getByRole('alert')).toContainText(`${file} cannot be read`);
  await expect(dialog.getByRole('alert')).toContainText(/not valid JSON.*line 4/);
  await expectAccessible(desktop);
  expect(stored()).toEqual([DAMAGED]);

  writeFileSync(file, '{ "teammates": "many" }');
  await page.keyboard.press('Enter');
  await expect(dialog.getByRole('alert')).toContainText('teammates:');

  writeFileSync(file, REPAIRED);
  await page.keyboard.press('Enter');
  await dialog.getByRole('tab', { name: 'Window' }).click();
  await expect(dialog.getByLabel('Editor')).toHaveValue('zed');
  await page.keyboard.press('Escape');
  await expect(button(page, 'Settings')).toBeFocused();
  await expect(page.getByText('cannot be read')).toHaveCount(0);
  expect(stored()).toEqual([REPAIRED]);
});

test('the defaults replace damaged settings only when asked, and the file is kept', async ({
  desktop,
}) => {
  const { page, dialog, file, stored } = await launchDamaged(desktop);
  const question = page.getByRole('alertdialog');
  const askForDefaults = async () => {
    await button(page, 'Settings').click();
    await button(dialog, 'Use the defaults…').click();
    await expect(button(question, 'Cancel')).toBeFocused();
  };

  await test.step('a file that was repaired meanwhile stays in use', async () => {
    await askForDefaults();
    writeFileSync(file, REPAIRED);
    await button(question, 'Use the defaults').click();
    await expect(dialog.getByRole('tab', { name: 'Window' })).toBeVisible();
    await expect(question).toBeHidden();
    expect(stored()).toEqual([REPAIRED]);
    await button(dialog, 'Cancel').click();
  });

  writeFileSync(file, DAMAGED);
  await askForDefaults();
  await expect(question).toContainText('deny rules');
  await button(question, 'Use the defaults').click();
  await expect(dialog.getByLabel('API key')).toBeFocused();
  expect(stored()).toEqual([expect.not.stringContaining('zed'), DAMAGED]);
});
