import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { repoAt } from '../../test/support/repo';
import { expect, expectAccessible, test } from '../support/test';
import { button, topBar } from '../window/moves';
import { dialogOf, finishedTeam, read, row, worktreeOf } from './shop';

test('a finished team is merged into a dirty checkout, undone, squashed, cleaned up and restored', async ({
  desktop,
}) => {
  const { repo } = desktop;
  const page = await finishedTeam(desktop, { setup: 'echo installed', check: 'ls *.js' });
  const dialog = dialogOf(page);
  const [alice, bob] = [await worktreeOf(desktop, 'alice'), await worktreeOf(desktop, 'bob')];
  repoAt(bob).write({ 'ideas.md': 'Not saved anywhere else' });
  repo.write({ 'README.md': '# My edit\n', 'notes.txt': 'mine' });
  const checkout = () => [repo.git('rev-parse', 'main'), repo.git('status', '--short')];
  const [start, status] = checkout();

  await test.step('the preview names a file that is in the way', async () => {
    repo.write({ 'tax.js': 'my own' });
    await button(topBar(page), 'Merge into main…').click();
    await expect(dialog.getByRole('list', { name: 'Status' })).toContainText('in the waytax.js');
    await expect(button(dialog, 'Merge')).toBeDisabled();
    rmSync(join(repo.path, 'tax.js'));
    await button(dialog, 'Look again').click();
    await expect(dialog).toContainText('Your 2 uncommitted files stay as they are');
  });

  await test.step('it shows the diff, the tasks and the check', async () => {
    await expect(dialog.getByRole('group', { name: 'cart.js' })).toContainText('export const cart');
    await expect(dialog).toContainText('The check passes on the merged tree');
    await expectAccessible(desktop);
    await dialog.getByRole('tab', { name: 'Tasks' }).click();
    await expect(dialog.getByRole('tabpanel')).toContainText('Tested by hand.');
    await page.keyboard.press('End');
    await expect(dialog.getByRole('tabpanel')).toContainText(/installed.*cart\.js\s+tax\.js/s);
    expect(checkout()).toEqual([start, status]);
  });

  await test.step('merge and undo', async () => {
    await dialog.getByLabel('Title').fill('Add the shop');
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(dialog).toHaveAccessibleName('Merged into main');
    expect(read(repo.path, 'tax.js')).toBe('export const tax = 1;\n');
    expect(repo.git('status', '--short')).toBe(status);
    await button(dialog, 'Undo').click();
    await expect(dialog).toContainText('The merge was undone.');
    expect(checkout()).toEqual([start, status]);
  });

  await test.step('squash, and clean up what is safe', async () => {
    await dialog.getByRole('radio', { name: 'Squash' }).check();
    await button(dialog, 'Squash').click();
    await expect(dialog.getByLabel('alice')).toBeChecked();
    await expect(dialog.getByLabel('bob')).not.toBeChecked();
    await expect(dialog).toContainText('ideas.md');
    expect(repo.git('log', '--format=%s')).toBe('Add the shop\nStart');
    await button(dialog, 'Remove 1 worktree and 3 branches').click();
    await expect(dialog).toBeHidden();
    expect([alice, bob].map((path) => existsSync(path))).toEqual([false, true]);
  });

  await test.step('restore, and undo later', async () => {
    await expect(page.getByRole('main')).toContainText('Merged into main.');
    await button(topBar(page), 'Merge into main…').click();
    await expect(dialog).toContainText('main has all of this already');
    await expect(dialog).not.toContainText('nothing has changed yet');
    await page.keyboard.press('Escape');
    await expect(button(topBar(page), 'Merge into main…')).toBeFocused();
    await page.keyboard.press('ControlOrMeta+3');
    await expect(page.getByRole('main').locator(':focus')).toBeVisible();
    await expect(button(page.getByRole('main'), 'Worktrees')).toBeHidden();
    await button(row(page, 'Trash', 'alice'), 'Restore').click();
    await row(page, 'This team', 'alice').getByText('Safe').click();
    await expect(row(page, 'This team', 'alice')).toContainText('Setup ran: echo installed');
    expect(read(alice, 'cart.js')).toBe('export const cart = 1;\n');
    await button(page, 'Undo…').click();
    await button(dialog, 'Undo the merge').click();
    await expect(dialog).toBeHidden();
    expect(checkout()).toEqual([start, status]);
    expect(read(repo.path, 'README.md')).toBe('# My edit\n');
  });
});

test('a conflict is resolved by a teammate, and the next one by hand', async ({ desktop }) => {
  const { repo, root } = desktop;
  const page = await finishedTeam(desktop, { setup: 'echo installed', check: 'cat *.js' });
  const dialog = dialogOf(page);
  const editor = `echo "$1" > '${root}/opened'`;
  await desktop.call('settings.write', { settings: { editor } });

  const mine = repo.commit({ 'cart.js': 'export const cart = 2;\n' });
  await button(topBar(page), 'Merge into main…').click();
  await expect(dialog).toContainText('Conflicts in 1 file');
  await expect(dialog.getByRole('group', { name: 'cart.js' })).toContainText('<<<<<<< main');
  await dialog.getByLabel('Teammate', { exact: true }).selectOption('bob');
  await button(dialog, 'Hand it over').click();
  await expect(topBar(page)).toContainText('3 of 3 landed');
  expect(repo.git('rev-parse', 'main')).toBe(mine);
  expect(repo.git('merge-base', 'main', 'kumiki/shop/main')).toBe(mine);

  await desktop.showView('Worktrees');
  await button(page, 'Try it').click();
  await expect(dialog).toContainText(/It is ready.*installed/s);
  expect(read(await worktreeOf(desktop, 'try-it'), 'cart.js')).toBe('export const cart = 3;\n');
  await page.keyboard.press('Escape');

  repo.commit({ 'tax.js': 'export const tax = 2;\n' });
  await page.keyboard.press('ControlOrMeta+Shift+M');
  await dialog.getByRole('radio', { name: 'Me, by hand' }).check();
  await button(dialog, 'Resolve by hand').click();
  await expect(dialog.getByRole('region', { name: 'Resolving by hand' })).toBeFocused();
  await button(dialog, 'Give up…').click();
  await button(dialog, 'Move to trash').click();
  await button(dialog, 'Resolve by hand').click();
  await expect(button(dialog, 'Finish the merge')).toBeDisabled();
  await button(dialog, 'Finish later').click();

  const scratch = read(root, 'opened').trim();
  expect(read(scratch, 'tax.js')).toContain('<<<<<<<');
  expect(repo.git('status', '--short')).toBe('');
  writeFileSync(join(scratch, 'tax.js'), 'export const tax = 3;\n');
  await button(page, 'Actions for Merge into main').click();
  await page.getByRole('menuitem', { name: 'Finish the merge…' }).click();
  await expect(dialog.getByRole('group', { name: 'tax.js' })).toContainText('tax = 3');
  await expect(dialog).toContainText(/Every conflict is resolved.*The check passes/s);

  const hook = join(repo.path, '.git/hooks/commit-msg');
  writeFileSync(hook, '#!/bin/sh\nsleep 600\n', { mode: 0o755 });
  await button(dialog, 'Finish the merge').click();
  await button(dialog, 'Stop').click();
  await expect(dialog.getByRole('alert')).toContainText('It was stopped.');
  rmSync(hook);
  await button(dialog, 'Finish the merge').click();
  await expect(dialog).toHaveAccessibleName('Merged into main');
  expect(read(repo.path, 'tax.js')).toBe('export const tax = 3;\n');

  repo.commit({ 'later.txt': 'later' });
  await button(dialog, 'Undo').click();
  await expect(dialog.getByRole('alert')).toContainText('main has moved on');
});
