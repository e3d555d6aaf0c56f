import { join } from 'node:path';
import { expect, expectAccessible, test } from '../support/test';
import { button, fillNewTeam, oneTask, topBar } from './moves';

test('a team in a sub-folder takes its settings, and is told which are not honoured', async ({
  desktop,
}) => {
  const hooks = (command) => [{ matcher: 'Edit|Write', hooks: [{ type: 'command', command }] }];
  desktop.repo.commit({
    'apps/web/.kumiki.json': JSON.stringify({ check: 'test -f .kumiki.json' }),
    'apps/web/.claude/settings.json': JSON.stringify({
      env: { STAGE: 'test' },
      hooks: { PreToolUse: hooks('./guard.sh'), Stop: hooks('beep') },
    }),
  });
  await desktop.serve(oneTask());
  const page = await desktop.launch();
  const form = await fillNewTeam(desktop, { Repository: join(desktop.repo.path, 'apps/web') });
  await form.getByLabel('No lead').check();
  await expect(form.getByLabel('Check')).toHaveValue('test -f .kumiki.json');
  await button(form, 'Create team').click();

  const trust = page.getByRole('alertdialog', { name: 'Trust web?' });
  await expect(trust).toContainText('PreToolUse for "Edit|Write": ./guard.sh');
  await expect(trust).toContainText('STAGE=test');
  await expect(trust).toContainText('does not honour the Stop hooks in apps/web/.claude');
  await expectAccessible(desktop);
  await button(trust, 'Trust and go on').click();
  await expect(topBar(page)).toContainText('shop-api/apps/web');
});
