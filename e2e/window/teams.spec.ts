import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hold } from '../../test/support/model';
import { BUILD } from '../support/desktop';
import { expect, expectAccessible, test } from '../support/test';
import { button, members, oneTask, teams, topBar } from './moves';

const CLI = join(BUILD, 'main/cli.js');

test("the command line's teams appear by name, with their runner and their damage", async ({
  desktop,
}) => {
  const held = hold();
  await desktop.serve(oneTask(held));
  const page = await desktop.launch();
  const terminal = { cwd: desktop.repo.path, env: desktop.env, stdio: 'ignore' } as const;

  execFileSync(process.execPath, [CLI, 'team', 'create', 'broken'], terminal);
  writeFileSync(join(desktop.env.KUMIKI_HOME, 'teams/broken/config.json'), '{');
  await teams(page)
    .getByRole('button', { name: /broken.*Cannot be read/ })
    .click();
  await expect(page.getByRole('main')).toContainText('config.json');

  const goal = ['run', 'Add a cart', '--team', '注文 API', '--mode', 'bypassPermissions'];
  const run = spawn(process.execPath, [CLI, ...goal], terminal);
  const ended = once(run, 'exit');
  try {
    await held.reached;
    await desktop.openTeam('注文 API');
    writeFileSync(join(desktop.env.KUMIKI_HOME, 'tasks/注文%20API/7.json'), '{');
    await page.getByText('1 file cannot be read.').click();
    await expect(page.getByRole('main').getByText(/7\.json/)).toBeVisible();
    await expect(page.getByText(`(process ${run.pid})`)).toBeVisible();
    await expect(page.getByText('Permissions are bypassed.')).toBeVisible();
    await expectAccessible(desktop);

    await button(topBar(page), 'Stop').click();
    await button(page, 'Stop the team').click();
    await ended;
    await expect(page.getByText('The run was stopped.')).toBeVisible();
  } finally {
    run.kill();
  }
});

test('a Claude Code team is marked, can be continued, and is kept until it is forgotten', async ({
  desktop,
}) => {
  const claude = desktop.env.CLAUDE_CONFIG_DIR;
  cpSync('test/fixtures/claude-code/2.1.47', claude, { recursive: true });
  const page = await desktop.launch();
  const theirs = teams(page).getByRole('button', { name: /cart-fix.*Claude Code/ });
  await theirs.click();
  await expect(members(page).getByRole('button', { name: /^researcher/ })).toBeVisible();
  await expect(topBar(page).getByRole('button')).toHaveText(['Continue in Kumiki…', '']);

  await button(page, 'Continue in Kumiki…').click();
  await page.getByLabel('Repository').fill(desktop.repo.path);
  await button(page, 'Create team').click();
  await expect(topBar(page).getByText('0 of 2 landed')).toBeVisible();
  await expect(button(topBar(page), 'Start')).toBeVisible();

  await theirs.click();
  await expect(topBar(page).getByText('1 of 3 done')).toBeVisible();
  for (const folder of ['teams', 'tasks']) {
    rmSync(join(claude, folder, 'cart-fix'), { recursive: true });
  }
  await button(page, 'Forget team…').click();
  await button(page, 'Forget team').click();
  await expect(theirs).toBeHidden();
});
