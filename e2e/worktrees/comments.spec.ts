import { repoAt } from '../../test/support/repo';
import { expect, expectAccessible, test } from '../support/test';
import { button, chooseForTeam, topBar } from '../window/moves';
import { dialogOf, finishedTeam, row, worktreeOf } from './shop';

test('comments outlive the dialog and go to their writers, and a rebase leaves the team merged', async ({
  desktop,
}) => {
  const { repo } = desktop;
  const page = await finishedTeam(desktop, { reviewer: true });
  const dialog = dialogOf(page);
  const open = () => button(topBar(page), 'Merge into main…').click();
  const comment = async (file, text) => {
    await button(dialog.getByRole('group', { name: file }), 'Comment on line 1').click();
    await dialog.getByRole('textbox', { name: 'Comment' }).fill(text);
  };

  await test.step('the reviewer has a log of its own', async () => {
    await page.locator('[data-member="task-reviewer"]').click();
    await expect(page.getByText('Submitted a review').first()).toBeVisible();
    await expect(page.getByText('takes no messages')).toBeVisible();
  });

  await test.step('Escape and a reload lose neither comments nor the description', async () => {
    await open();
    await expect(button(dialog, 'Ask for changes')).toBeDisabled();
    await dialog.getByLabel('Description').fill('In my own words');
    await comment('cart.js', 'Start at zero');
    await page.keyboard.press('Escape');
    await dialog.getByLabel('Changes of').selectOption('#2 tax');
    await expect(dialog.getByRole('group', { name: 'cart.js' })).toBeHidden();
    await comment('tax.js', 'Name the rate');
    await page.keyboard.press('Enter');
    await page.keyboard.press('Escape');
    await expect(dialog).toBeHidden();
    await page.reload();
    await open();
    await expect(dialog.getByLabel('Description')).toHaveValue('In my own words');
    await expect(dialog.getByRole('group', { name: 'cart.js' })).toContainText('Start at zero');
    await expect(dialog).toContainText('2 comments not sent');
    await expectAccessible(desktop);
  });

  await test.step('they become tasks for those who wrote the lines', async () => {
    await button(dialog, 'Ask for changes').click();
    await expect(topBar(page)).toContainText('4 of 4 landed');
    expect((await desktop.call('task.list', { team: 'shop' })).slice(2)).toMatchObject([
      { owner: 'alice', description: expect.stringContaining('cart.js:1: Start at zero') },
      { owner: 'bob', description: expect.stringContaining('tax.js:1: Name the rate') },
    ]);
    await desktop.call('team.wait', { team: 'shop' });
  });

  await test.step('loose files are named before a hand-over', async () => {
    const alice = repoAt(await worktreeOf(desktop, 'alice'));
    alice.write({ 'scratch.txt': 'mine' });
    const start = repo.git('rev-parse', 'main');
    repo.commit({ 'cart.js': 'mine\n' });
    await open();
    await expect(button(dialog, 'Hand it over')).toBeVisible();
    await expect(dialog).toContainText('alice’s worktree has 1 uncommitted file.');
    await page.keyboard.press('Escape');
    alice.git('clean', '-fq');
    repo.git('reset', '-q', '--hard', start);
  });

  await test.step('rebase, and clean up the branches too', async () => {
    await open();
    await dialog.getByRole('radio', { name: 'Rebase' }).check();
    await button(dialog, 'Rebase').click();
    await expect(dialog.getByLabel('5 merged branches')).toBeChecked();
    expect(repo.git('rev-list', '--count', 'main')).toBe('5');
    await dialog.getByRole('button', { name: /^Remove .* and 5 branches$/ }).click();
    await expect(dialog).toBeHidden();
    expect(repo.git('branch', '--list', 'kumiki/*')).toBe('');
    repo.commit({ 'cart.js': 'moved on\n' });
    await page.reload();
    await expect(page.getByRole('main')).toContainText('Merged into main.');
  });

  await test.step('the trash and Undo outlive the last team', async () => {
    repo.git('reset', '-q', '--hard', 'main~');
    await chooseForTeam(page, 'Delete team…');
    await button(dialog, 'Delete team').click();
    await expect(page.getByText('Deleted shop')).toBeVisible();
    await desktop.showView('Worktrees');
    await button(row(page, 'Trash', 'alice'), 'Restore').click();
    await expect(row(page, 'In the repository', 'alice')).toBeVisible();
    await button(page, 'Undo…').click();
    await button(dialog, 'Undo the merge').click();
    await expect(dialog).toBeHidden();
    expect(repo.git('rev-list', '--count', 'main')).toBe('1');
    expect(repo.filesAt('kumiki/shop/main')).toContain('cart.js');
  });
});
