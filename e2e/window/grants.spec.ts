import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bash, call, cast, complete, createTask, on, spawn, story } from '../../test/support/model';
import { runTeam } from '../support/chat';
import { expect, expectAccessible, test } from '../support/test';
import { button, chooseForTeam } from './moves';

test('the sandbox’s grants are made on cards, edited in settings, and forgotten', async ({
  desktop,
}) => {
  const outside = call('bash', { command: 'git --version', outside_sandbox: 'It needs Docker.' });
  await runTeam(
    desktop,
    cast({
      'team-lead': story(on('prompt', [createTask('Cart'), spawn('alice')], 'Started.')),
      alice: story(
        on('task_assignment', bash('echo > cart; mkdir ~/.mine'), outside, complete(), 'Landed.'),
      ),
    }),
    { check: 'mkdir -p ~/.tool && touch ~/.tool/a' },
  );
  const { page } = desktop;
  const answer = async (title, shown, choice) => {
    const card = page.getByRole('group', { name: title });
    await expect(card).toContainText(shown);
    await expect(card.getByRole('button', { name: choice })).toBeEnabled();
    await card.getByRole('button', { name: choice }).click();
    await expect(card).toBeHidden();
  };
  await desktop.showView('Needs you');
  await answer(/The sandbox stopped a command/, 'write to ~/.mine', 'Allow for this repository');
  await answer(/run a command outside the sandbox/, 'It needs Docker.', 'Allow once');
  await answer(/The check fails/, 'write to ~/.tool', 'Allow and check again');
  expect((await desktop.call('team.wait', { team: 'shop' })).status).toBe('finished');

  await desktop.call('team.configure', { team: 'shop', options: {}, clear: ['grants'] });
  await button(page, 'Review and merge…').click();
  const merge = page.getByRole('dialog');
  await merge.getByRole('tab', { name: /Check/ }).click();
  await expect(merge).toContainText('The sandbox is why it failed');
  await button(merge, 'Allow for this repository').click();
  await expect(merge.getByRole('tab', { name: /Check/ })).toContainText('Passed');
  await page.keyboard.press('Escape');

  await chooseForTeam(page, 'Team settings…');
  const team = page.getByRole('dialog', { name: 'Settings of shop' });
  await team.getByLabel('Local ports').fill('db');
  await button(team, 'Save').click();
  await expect(team).toContainText('The sandbox cannot take “db”');
  await team.getByLabel('Local ports').fill('5432, 6379');
  await team.getByLabel(/Keep the setup/).click();
  await button(team, 'Save').click();
  await expect(team).toBeHidden();

  await button(page, 'Settings').click();
  const settings = page.getByRole('dialog', { name: 'Settings' });
  await settings.getByRole('tab', { name: 'Repositories' }).click();
  await expect(settings.getByRole('listitem')).toHaveText([
    'Check: mkdir -p ~/.tool && touch ~/.tool/a',
    'Commands may reach local port 5432',
    'Commands may reach local port 6379',
    'Commands may write to ~/.mine',
    'Commands may write to ~/.tool',
  ]);
  await expectAccessible(desktop);
  await button(settings, 'Forget “Commands may reach local port 6379”').click();
  await expect(settings.getByRole('listitem')).toHaveCount(4);
  await button(settings, 'Forget all').click();
  await expect(settings).toContainText('Nothing is kept yet');

  await settings.getByRole('tab', { name: 'Permissions' }).click();
  await settings.getByLabel('Outside the sandbox').fill('docker compose *');
  await button(settings, 'Save').click();
  await expect(settings).toBeHidden();
  const stored = JSON.parse(readFileSync(join(desktop.env.KUMIKI_HOME, 'settings.json'), 'utf8'));
  expect(stored.sandbox).toEqual({ enabled: true, outside: ['docker compose *'] });
});
