import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, test } from '../support/test';
import { button, fillNewTeam, oneTask, topBar } from './moves';

const BRANCH = 'kumiki/shop/main';

test('the window warns of a stale base, work that was reset away, and changed hooks', async ({
  desktop,
}) => {
  const { repo } = desktop;
  await desktop.serve(oneTask());
  const page = await desktop.launch();
  repo.git('switch', '-qc', 'upstream');
  repo.commit({ 'news.txt': '' });
  repo.git('switch', '-q', 'main');
  repo.git('branch', '--set-upstream-to=upstream');

  await test.step('the form offers the upstream as the base', async () => {
    const form = await fillNewTeam(desktop, { Goal: 'Add a cart' });
    await expect(form).toContainText('main is 1 commit behind upstream');
    await button(form, 'Use upstream').click();
    await expect(form.getByLabel('Base', { exact: true })).toHaveValue('upstream');
    await expect(form).not.toContainText('behind');
    await page.keyboard.press('Escape');
  });

  await test.step('a task whose work was reset away is landed again', async () => {
    await desktop.call('team.run', { name: 'shop', repo: repo.path, goal: 'Add a cart' });
    await desktop.call('team.wait', { team: 'shop' });
    repo.git('branch', '-f', BRANCH, 'main');
    await desktop.call('team.resume', { team: 'shop' });
    await desktop.call('team.wait', { team: 'shop' });
    await desktop.openTeam('shop');
    await page.getByText('Taken off the team branch', { exact: true }).first().click();
    await expectAccessible(desktop);
    await button(page, 'Land again…').click();
    await button(page.getByRole('dialog'), 'Land now').click();
    await expect(page.getByText('#1 has landed')).toBeVisible();
    expect(repo.filesAt(BRANCH)).toContain('cart.js');
  });

  await test.step('the merge names a changed script that a hook runs', async () => {
    repo.write({ '.git/hooks/pre-commit': '#!/bin/sh\nsh ./cart.js || true\n' });
    chmodSync(join(repo.path, '.git/hooks/pre-commit'), 0o755);
    await button(topBar(page), 'Merge into main…').click();
    const dialog = page.getByRole('dialog');
    await expect(dialog).toContainText('outside the sandboxcart.js');
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(dialog).toHaveAccessibleName('Merged into main');
  });
});
