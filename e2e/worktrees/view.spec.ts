import { cpSync, existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hold } from '../../test/support/model';
import { repoAt } from '../../test/support/repo';
import { expect, expectAccessible, test } from '../support/test';
import { button, launchAtWork, teams } from '../window/moves';
import { dialogOf, finishedTeam, read, row } from './shop';
import { SITE, startGitHub } from '../../test/support/github';

const NAME = '税の計算';

/** The Worktrees view of a Claude Code team, which has one worktree with a commit of its own. */
async function claudeCodeWorktree(desktop, teardown) {
  const { repo, env } = desktop;
  repo.commit({ '.kumiki.json': JSON.stringify({ teardown }) });
  repo.git('branch', 'release');
  cpSync('test/fixtures/claude-code/2.1.47', env.CLAUDE_CONFIG_DIR, { recursive: true });
  const team = join(env.CLAUDE_CONFIG_DIR, 'teams/cart-fix');
  const config = read(team, 'config.json').replaceAll('/home/dev/shop', repo.path);
  writeFileSync(join(team, 'config.json'), config);
  const tree = repoAt(join(repo.path, '.claude/worktrees', NAME), env);
  repo.git('worktree', 'add', '-q', '-b', 'worktree-tax', tree.path);
  tree.commit({ 'tax.js': 'export const tax = 1;\n' }, 'Add the tax');

  const page = await desktop.launch();
  const { trust } = await desktop.call('repo.inspect', { repo: repo.path });
  await desktop.call('repo.trust', { repo: repo.path, digest: trust.digest });
  await teams(page)
    .getByRole('button', { name: /cart-fix/ })
    .click();
  await page.getByRole('heading', { level: 1, name: 'cart-fix' }).waitFor();
  await desktop.showView('Worktrees');
  const listed = row(page, 'Claude Code', NAME);
  await expect(listed).toContainText('1 ahead');
  return { page, tree, listed, dialog: dialogOf(page) };
}

test('work at risk is removed only as it was shown, and is restored or destroyed', async ({
  desktop,
}) => {
  const teardown = 'echo port still open; exit 1';
  const { page, tree, listed, dialog } = await claudeCodeWorktree(desktop, teardown);
  const removeKey = process.platform === 'darwin' ? 'Backspace' : 'Delete';

  await page.keyboard.press('j');
  await page.keyboard.press('Shift+K');
  await expect(listed).toContainText('Kept');
  tree.write({ 'ideas.md': 'Not saved anywhere else' });
  await page.keyboard.press('Shift+K');
  await expect(listed).toContainText('At risk');

  await page.keyboard.press(removeKey);
  await expect(dialog).toContainText(/ideas\.md.*Add the tax/s);
  await page.keyboard.press('Enter');
  await expect(dialog).toBeHidden();
  expect(existsSync(tree.path)).toBe(true);

  await listed.getByRole('button').first().press(removeKey);
  await expect(dialog).toContainText('ideas.md');
  tree.write({ 'later.md': 'Written while the dialog was open' });
  await button(dialog, 'Move to trash').click();
  await expect(dialog).toContainText(/It changed since you looked.*later\.md/s);
  await expect(button(dialog, 'Cancel')).toBeFocused();
  await button(dialog, 'Move to trash').click();
  await expect(dialog).toContainText(/The teardown failed.*port still open/s);
  await expectAccessible(desktop);
  await button(dialog, 'Remove without teardown').click();
  await expect(row(page, 'Trash', NAME)).toContainText('never expires');
  expect(existsSync(tree.path)).toBe(false);

  await button(row(page, 'Trash', NAME), 'Restore').click();
  await expect(listed).toContainText('2 changed');
  expect(read(tree.path, 'later.md')).toBe('Written while the dialog was open');

  // Removed from outside the window, it moves to the trash by itself.
  await desktop.call('worktree.remove', { path: tree.path, confirm: true, skipTeardown: true });
  await expect(row(page, 'Trash', NAME)).toBeVisible();
  await expectAccessible(desktop);
  await button(page, 'Empty the trash…').click();
  await expect(dialog).toContainText(/cannot be brought back.*later\.md/s);
  await expect(button(dialog, 'Cancel')).toBeFocused();
  await button(dialog, 'Delete for good').click();
  await expect(page.getByRole('region', { name: 'Trash' })).toContainText('Empty.');
});

test('a worktree’s branch becomes a pull request, or is merged into a chosen branch', async ({
  desktop,
}) => {
  const { repo, root, env } = desktop;
  const github = await startGitHub(root, repo);
  Object.assign(env, github.env);
  for (const name of ['origin', 'github']) repo.git('remote', 'remove', name);
  const { page, tree, listed, dialog } = await claudeCodeWorktree(desktop, 'echo stopped');

  await listed.getByRole('button').first().press('Shift+M');
  await dialog.getByRole('radio', { name: 'Pull request' }).check();
  await dialog.getByLabel('Title').fill('Add tax');
  await page.keyboard.press('Enter');
  await expect(dialog.getByRole('alert')).toContainText('no remote');
  github.addRemotes();
  await page.keyboard.press('Enter');
  await expect(dialog).toContainText(`${SITE}/pull/7`);
  expect(github.state.pulls).toMatchObject([{ baseRefName: 'main', title: 'Add tax' }]);
  expect(repo.git('ls-remote', 'origin')).toContain('worktree-tax');
  await button(dialog, 'Close').click();
  await expect(listed.getByRole('button').first()).toBeFocused();

  await page.keyboard.press('Shift+M');
  await dialog.getByLabel('Into', { exact: true }).selectOption('release');
  await expect(dialog).toHaveAccessibleName('Merge into release');
  await button(dialog, 'Merge').click();
  await button(dialog, 'Remove 1 worktree').click();
  await expect(dialog).toContainText(/No worktree is left.*echo stopped\s+stopped/s);
  await button(dialog, 'Close').click();
  await expect(row(page, 'Trash', NAME)).toContainText('Safe');
  expect(['main', 'release'].map((name) => repo.filesAt(name).includes('tax.js'))).toEqual([
    false,
    true,
  ]);
  expect(existsSync(tree.path)).toBe(false);
});

test('the view follows a team at work, and offers what did not land', async ({ desktop }) => {
  const { page } = await launchAtWork(desktop, hold());
  const dialog = dialogOf(page);
  const alice = row(page, 'This team', 'alice');
  await desktop.showView('Worktrees');
  await expect(alice).toContainText(/task-1.*1 changed.*In use/);
  await button(alice, 'Actions for alice').click();
  await page.getByRole('menuitem', { name: 'Remove…' }).click();
  await expect(dialog).toContainText('is at work in it');
  await expect(button(dialog, 'Move to trash')).toBeHidden();
  await button(dialog, 'Close').click();

  await desktop.call('team.stop', { team: 'shop' });
  await expect(alice).toContainText('At risk');
  await button(row(page, 'Branches', 'kumiki/shop/task-1'), 'Merge…').click();
  await expect(dialog.getByRole('group', { name: 'cart.js' })).toBeVisible();
  await dialog.getByRole('tab', { name: 'Tasks' }).click();
  await expect(dialog.getByRole('tabpanel')).toContainText('CartUnfinished');
});

test('the focus goes to the next row when its own is removed', async ({ desktop }) => {
  const page = await finishedTeam(desktop);
  const summaryOf = (name) => row(page, 'This team', name).getByRole('button').first();
  await desktop.showView('Worktrees');
  await summaryOf('alice').press(process.platform === 'darwin' ? 'Backspace' : 'Delete');
  await button(dialogOf(page), 'Move to trash').press('Enter');
  await expect(row(page, 'Trash', 'alice')).toBeVisible();
  await expect(summaryOf('bob')).toBeFocused();
});

test('a repository that is gone is reported in the view, and nowhere else', async ({ desktop }) => {
  const page = await desktop.launch();
  await desktop.call('team.create', { name: 'shop', repo: desktop.repo.path });
  await desktop.openTeam('shop');
  renameSync(desktop.repo.path, join(desktop.root, 'moved'));
  await desktop.showView('Worktrees');
  await expect(page.getByRole('main').getByRole('alert')).toContainText('There is no folder');
  await desktop.showView('Activity');
  await expect(page.getByText('Nothing has happened yet')).toBeVisible();
  await expect(page.getByText('There is no folder')).toHaveCount(0);
});
