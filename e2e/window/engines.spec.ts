import { install } from '../../test/support/programs';
import { expect, expectAccessible, test } from '../support/test';
import { button, fillNewTeam, members } from './moves';

test('a user with agents and no key chooses an engine for a team and a teammate', async ({
  desktop,
}) => {
  desktop.env.ANTHROPIC_API_KEY = undefined;
  install(desktop, 'claude', 'gemini');
  const page = await desktop.launch();

  await expect(page.getByText('The team runs on your Claude Code.')).toBeVisible();
  await expect(
    page.getByRole('region', { name: 'Coding agents' }).getByRole('listitem'),
  ).toHaveText([
    /Claude CodeInstalledTo sign in: claude/,
    /CodexNot installedInstall: npm install/,
    /Gemini CLIInstalled/,
    /OpenCodeNot installed/,
  ]);
  await expectAccessible(desktop);

  const form = await fillNewTeam(desktop, { Name: 'shop' });
  await form.getByLabel('No lead').check();
  await expect(form.getByLabel('Engine', { exact: true })).toHaveValue('claude-code');
  await expect(form.getByText('needs an API key')).toBeHidden();
  await button(form, 'More options').click();
  await form.getByLabel('Teammates’ engine').selectOption('Gemini CLI');
  await expect(form.getByText('Teammates: Gemini CLI.')).toBeVisible();
  await expect(form.getByText('Gemini CLI reports no cost')).toBeVisible();
  await expectAccessible(desktop);
  await button(form, 'Use no budget').click();
  await form.locator('[type=submit]').click();

  for (const [name, engine] of [['alice'], ['bob', 'Claude Code']]) {
    await button(members(page), 'Add teammate').click();
    const dialog = page.getByRole('dialog', { name: 'Add a teammate' });
    await dialog.getByLabel('Name').fill(name);
    if (engine) await dialog.getByLabel('Engine').selectOption(engine);
    await button(dialog, 'Add teammate').click();
  }
  await expect(members(page)).toContainText(/alice Gemini CLI.*bob Claude Code/);
  const edits = [{ op: 'create', subject: 'Cart', owner: 'alice' }];
  await desktop.call('task.edit', { team: 'shop', edits });
  await expect(page.locator('[data-task="1"]')).toContainText('#1 · Gemini CLI');
  await expect(page.getByText('until you add an API key')).toBeHidden();
  expect((await desktop.call('team.show', { team: 'shop' })).budget).toBe('none');
});
