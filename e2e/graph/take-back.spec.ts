import { bash, cast, complete, hold, on, story } from '../../test/support/model';
import { expect, expectAccessible, test } from '../support/test';
import { button } from '../window/moves';

const BRANCH = 'kumiki/shop/main';
const TASKS = [
  ['Add the cart', 'echo cart >cart.js'],
  ['Add the checkout', 'echo pay >checkout.js', '1'],
  ['Round prices in the cart', 'echo round >>cart.js'],
  ['Write the guide', 'echo guide >guide.md'],
];

test('a landed task is taken back from its card, and that is undone', async ({ desktop }) => {
  const { repo } = desktop;
  const redoing = hold();
  const server = await desktop.serve(
    cast({
      alice: story(
        on('Prices are floats.', redoing.before('Too late.')),
        on('task_assignment', ({ task }) => bash(TASKS[task.id - 1][1]), complete()),
      ),
    }),
  );
  const page = await desktop.launch();
  const call = (name, input = {}) => desktop.call(name, { team: 'shop', ...input });
  await call('team.create', {
    name: 'shop',
    repo: repo.path,
    lead: false,
    options: { check: 'true' },
  });
  const edits = TASKS.map(([subject, , ...blockedBy]) => ({ op: 'create', subject, blockedBy }));
  await call('task.edit', { edits });
  await call('member.add', { name: 'alice', role: '', prompt: '' });
  await desktop.openTeam('shop');
  const card = (id) => page.locator(`[data-task="${id}"]`);

  await test.step('a typed description outlives another card, a reload and Start', async () => {
    const describe = async (id, text) => {
      await card(id).click();
      await button(page, 'Edit the description').click();
      await page.keyboard.type(text);
    };
    await describe(1, 'In cents.');
    await card(2).click();
    await expect
      .poll(() => call('task.get', { id: '1' }))
      .toMatchObject({ description: 'In cents.' });
    await describe(4, 'Keep it short.');
    await page.reload();
    await button(page.getByRole('banner'), 'Start').click();
    await expect(page.getByText('Every task has landed.')).toBeVisible({ timeout: 120_000 });
    expect(JSON.stringify(server.requests.at(-1).body)).toContain('Keep it short.');
  });
  const before = repo.git('rev-parse', BRANCH);

  await test.step('a paste on a started team shows its tasks first', async () => {
    await desktop.app.evaluate(({ clipboard }) => clipboard.writeText('- Tax\n- Tips'));
    await card(1).click();
    await page.keyboard.press('ControlOrMeta+v');
    await button(page.getByRole('dialog', { name: 'Add 2 tasks?' }), 'Cancel').click();
    expect(await call('task.list')).toHaveLength(4);
  });

  await card(1).click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Take back…' }).click();
  const dialog = page.getByRole('dialog', { name: 'Take back #1?' });
  await expect(dialog.getByRole('listitem')).toHaveText([
    /Add the cart/,
    /Add the checkout.*It builds on #1/,
    /Round prices.*no longer applies without #1.*cart\.js.*It will wait for #1/,
  ]);
  await expect(dialog).toContainText('1 other task will be replayed and checked');
  await dialog.getByLabel('Reason').fill('Prices are floats.');
  await expectAccessible(desktop);
  await button(dialog, 'Take back').click();

  await expect(page.getByText('Took back #1, #2 and #3')).toBeVisible();
  await redoing.reached;
  expect(repo.filesAt(BRANCH)).toEqual(['README.md', 'guide.md']);
  await card(3).click();
  const panel = page.getByRole('region', { name: 'Task #3' });
  await expect(panel).toContainText('You took back #1: “Prices are floats.”');
  await button(panel, 'Undo').click();
  await expect(page.getByText('Brought back #1, #2 and #3')).toBeVisible();
  expect(repo.git('rev-parse', BRANCH)).toBe(before);
});
