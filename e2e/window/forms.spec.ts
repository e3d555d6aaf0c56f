import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, test } from '../support/test';
import {
  button,
  chooseForTeam,
  clickNativeMenu,
  fillNewTeam,
  members,
  oneTask,
  teams,
  topBar,
} from './moves';

test('the new-team form shows each mistake inside, and leaves nothing half made', async ({
  desktop,
}) => {
  await desktop.serve(oneTask(), { key: 'the-right-key' });
  const page = await desktop.launch();
  const form = await fillNewTeam(desktop, {
    Repository: '~',
    Goal: 'Add a cart',
    Name: '../x',
  });
  await expect(form.getByText(/not .*git repository/)).toBeVisible();
  await expect(form.getByText(/cannot be a name/)).toBeVisible();

  await desktop.app.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ filePaths: [path] });
  }, desktop.repo.path);
  await button(form, 'Browse…').click();
  await form.getByLabel('Name').fill('shop');
  await button(form, 'More options').click();
  await desktop.resize([1200, 700]);
  await form.getByLabel('Seconds a check may take').focus();
  await button(form, 'Start team').press('Tab');
  await expect(form.getByLabel('Repository', { exact: true })).toBeFocused();
  await expect(form.getByLabel('Repository', { exact: true })).toBeInViewport();
  await button(form, 'Start team').click();
  await expect(form.getByRole('alert')).toContainText(/key/);
  await expect(form.getByLabel('Goal')).toHaveValue('Add a cart');
  await expectAccessible(desktop);

  await button(form, 'Open settings').click();
  await page.getByLabel('API key').fill('another-key');
  await page.keyboard.press('Enter');
  await expect(button(form, 'Open settings')).toBeFocused();

  expect(await desktop.call('team.list')).toEqual([]);
  expect(desktop.repo.git('branch', '--list', 'kumiki/*')).toBe('');
  await page.keyboard.press('Escape');
  await expect(button(teams(page), 'New team')).toBeFocused();
});

test('a start that waits can be stopped, and the goal outlives the form', async ({ desktop }) => {
  await desktop.serve(oneTask(), { fault: () => 'rate_limit', retryAfter: 50 });
  const page = await desktop.launch();
  await desktop.call('team.create', { name: 'drawn', repo: desktop.repo.path, draft: true });
  await expect(teams(page).getByText('drawn')).toBeVisible();

  const form = await fillNewTeam(desktop, { Goal: 'Add a cart', Name: 'Drawn' });
  await button(form, 'Start team').click();
  await expect(form.getByRole('alert')).toContainText('drawn already exists');

  await form.getByLabel('Name').fill('shop');
  await button(form, 'Start team').click();
  await expect(form.getByText(/Retrying in .*rate limit/i)).toBeVisible();
  await button(form, 'Stop').click();
  await button(form, 'Cancel').click();
  expect(await desktop.call('team.list')).toMatchObject([{ name: 'drawn', state: 'new' }]);
  expect(desktop.repo.git('branch', '--list', 'kumiki/shop/*')).toBe('');

  await button(teams(page), 'New team').dblclick();
  await expect(form.getByLabel('Goal')).toHaveValue('Add a cart');
  await expect(page.getByRole('dialog', { includeHidden: true })).toHaveCount(1);
});

test('a team with no lead asks for trust, takes a role, and brings the base in', async ({
  desktop,
}) => {
  const { repo } = desktop;
  repo.commit({
    '.kumiki.json': JSON.stringify({ check: 'test -f README.md' }),
    '.claude/agents/tester.md':
      '---\nname: tester\ndescription: Writes tests\n---\nTest every edge.\n',
  });
  const server = await desktop.serve(oneTask());
  const page = await desktop.launch();
  const form = await fillNewTeam(desktop, { Repository: '~/../shop-api' });
  await form.getByLabel('No lead').check();
  await expect(form.getByLabel('Check')).toHaveValue('test -f README.md');
  await button(form, 'Create team').click();

  const trust = page.getByRole('alertdialog', { name: 'Trust shop-api?' });
  await expect(trust).toContainText('test -f README.md');
  await expect(button(trust, 'Cancel')).toBeFocused();
  await expectAccessible(desktop);
  await button(trust, 'Go on without them').click();
  await chooseForTeam(page, 'Team settings…');
  await button(page, 'Review…').click();
  await button(trust, 'Trust and go on').click();
  await expect(page.getByLabel('Check', { exact: true })).toHaveValue('test -f README.md');
  await button(page, 'Cancel').click();

  await button(topBar(page), 'Start').click();
  await expect(page.getByText('add a teammate first')).toBeVisible();
  await button(members(page), 'Add teammate').click();
  await button(page, 'List what .claude/agents defines').click();
  await page.getByRole('menuitemradio', { name: 'tester' }).click();
  await expect(page.getByText('Writes tests')).toBeVisible();
  await button(page.getByRole('dialog'), 'Add teammate').click();
  await expect(members(page).getByRole('button', { name: /^tester/ })).toBeVisible();
  await desktop.call('task.edit', { team: 'shop-api', edits: [{ op: 'create', subject: 'Cart' }] });

  // The command changes after it was trusted, so Start asks again.
  repo.commit({ '.kumiki.json': JSON.stringify({ check: 'test -f cart.js' }), 'news.txt': 'news' });
  await button(topBar(page), 'Start').click();
  await expect(trust).toContainText('test -f cart.js');
  await button(trust, 'Trust and go on').click();
  await expect(page.getByRole('main').getByText('Every task has landed.')).toBeVisible();
  expect(JSON.stringify(server.requestsOf('tester')[0].body.system)).toContain('Test every edge.');

  await chooseForTeam(page, 'Bring in new commits from main');
  await expect(topBar(page).getByText('2 of 2 landed')).toBeVisible();
  expect(repo.show('kumiki/shop-api/main', 'news.txt')).toBe('news');
});

test('settings are reached by keyboard, saved, and used', async ({ desktop }) => {
  await desktop.serve(oneTask());
  const page = await desktop.launch();
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('combobox').fill('settings');
  await expectAccessible(desktop);
  await page.keyboard.press('Enter');
  const settings = page.getByRole('dialog', { name: 'Settings' });
  const show = (name) => settings.getByRole('tab', { name }).click();

  await show('Models');
  await button(settings, 'Add a price').click();
  await settings.getByLabel('Model id').fill('local');
  await show('Permissions');
  await expect(settings.getByLabel('Input')).toBeFocused();
  for (const kind of ['Input', 'Output', 'Cache read', 'Cache write']) {
    await settings.getByLabel(kind).fill('1.5');
  }
  await show('Permissions');
  await settings.getByLabel('Deny').fill('Read(./.env)\n\n  Bash(rm:*)  \n');
  await settings.getByLabel('Run commands in a sandbox').uncheck();
  await show('Doctor');
  await button(settings, 'Save and check').click();
  await expect(settings.getByText(/turned off/)).toBeVisible();
  await expect(settings.getByText(/git/i).first()).toBeVisible();
  await expectAccessible(desktop);
  await show('Window');
  await settings.getByLabel('Theme').selectOption('dark');
  await settings.getByLabel('Editor').fill('env > opened; echo >> opened');
  await page.keyboard.press('Enter');
  await expect(settings).toBeHidden();

  expect(
    JSON.parse(readFileSync(join(desktop.env.KUMIKI_HOME, 'settings.json'), 'utf8')),
  ).toMatchObject({
    prices: { local: { input: 1.5, output: 1.5, cacheRead: 1.5, cacheWrite: 1.5 } },
    permissions: { deny: ['Read(./.env)', 'Bash(rm:*)'] },
  });
  expect(await desktop.app.evaluate(({ nativeTheme }) => nativeTheme.shouldUseDarkColors)).toBe(
    true,
  );

  await desktop.call('team.create', { name: 'shop', repo: desktop.repo.path });
  await desktop.openTeam('shop');
  await expect(page.getByRole('main')).toContainText(/No sandbox,.*turned off in Settings/);

  // The editor gets the folder as text, and never the key.
  const path = join(desktop.repo.path, '$(touch made) 注文');
  desktop.repo.write({ '$(touch made) 注文/a': '' });
  await desktop.call('desktop.openFolder', { host: '', path, in: 'editor' });
  await expect.poll(() => readFileSync(join(path, 'opened'), 'utf8')).toContain(`\n${path}\n`);
  expect(readFileSync(join(path, 'opened'), 'utf8')).not.toContain('ANTHROPIC');
  expect(existsSync(join(path, 'made'))).toBe(false);

  await clickNativeMenu(desktop, 'app.shortcuts');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText(
    'Command palette',
  );
  await expectAccessible(desktop);
});

test('a trusted repository that turns the sandbox off gets the banner', async ({ desktop }) => {
  const page = await desktop.launch();
  const repo = desktop.repo.path;
  desktop.repo.write({ '.kumiki.json': JSON.stringify({ sandbox: false }) });
  expect(await desktop.call('repo.sandboxOff', { repo })).toBe(false);

  const { trust } = await desktop.call('repo.inspect', { repo });
  await desktop.call('repo.trust', { repo, digest: trust.digest });
  await desktop.call('team.create', { name: 'shop', repo });
  await desktop.openTeam('shop');
  await expect(page.getByRole('main')).toContainText(/No sandbox,.*\.kumiki\.json turns it off/);
});
