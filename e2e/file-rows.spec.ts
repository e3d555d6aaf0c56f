import { call, steps } from '../test/support/model';
import { openChat, runTeam } from './support/chat';
import { expect, test } from './support/test';

test('a log shows what was read without line numbers, and counts only matches', async ({
  desktop,
}) => {
  desktop.repo.commit({ 'cart.js': 'const net = 1;\r\nconst vat = 2;\r\nconst total = 3;\r\n' });
  const looks = [
    call('read', { file_path: 'cart.js', view_range: [2, 3] }),
    call('grep', { pattern: 'VAT', ignore_case: true, context: 1 }),
  ];
  await runTeam(desktop, steps(looks, 'Seen.'));
  const log = (await openChat(desktop, 'team-lead')).getByRole('log');
  await log.getByText('lines 2–3').click();
  await expect(log.locator('pre').first()).toHaveText('const vat = 2;\nconst total = 3;');
  await log.getByText('1 match').click();
  await expect(log).toContainText('cart.js:2:const vat = 2;');
});
