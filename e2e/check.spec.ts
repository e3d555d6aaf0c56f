import { bash, cast, complete, createTask, on, spawn, story } from '../test/support/model';
import { runTeam } from './support/chat';
import { expect, expectAccessible, test } from './support/test';
import { button } from './window/moves';

test('a missing .env is copied, a weakened check is reviewed, and the merge names both', async ({
  desktop,
}) => {
  const { repo } = desktop;
  repo.commit({
    '.gitignore': '.env\n',
    'check.sh': '. ./.env\nsh sum.test.sh\n',
    'sum.test.sh': 'grep right sum.txt || { echo "The sum is wrong"; exit 1; }\n',
    'sum.txt': 'right\n',
  });
  repo.write({ '.env': 'URL=here\n' });
  const weaken = bash('echo wrong >sum.txt; echo ". ./.env" >check.sh; rm sum.test.sh');
  const script = cast({
    'team-lead': story(on('prompt', [createTask('Change the sum'), spawn('alice')], 'Started.')),
    alice: story(on('task_assignment', weaken, complete(), 'Landed.')),
  });
  // The merge's check never ends.
  const check = 'sh check.sh && if [ "$KUMIKI_AGENT" = kumiki ]; then sleep 600; fi';
  await runTeam(desktop, script, { check });
  const { page } = desktop;
  const main = page.getByRole('main');
  await main.locator('[data-task="1"]').click();
  const panel = page.getByRole('region', { name: 'Task #1' });

  await expect(panel).toContainText('Your checkout has .env, which git ignores.');
  await expectAccessible(desktop);
  await button(panel, 'Copy and check again').click();

  await expect(panel).toContainText('the check as it stood fails on the new code');
  await expect(panel).toContainText('The sum is wrong');
  await expect(main.locator('[data-task="1"]')).toContainText('Tests deleted: sum.test.sh');
  await button(panel, 'Land').click();

  await expect(main).toContainText('Every task has landed.');
  await page.keyboard.press('ControlOrMeta+Shift+M');
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('list', { name: 'Status' })).toContainText(
    'Tests deletedsum.test.sh',
  );
  await expect(button(dialog, 'Merge without the check')).toBeEnabled();
});
