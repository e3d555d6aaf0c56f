import {
  bash,
  call,
  cast,
  complete,
  createTask,
  hold,
  on,
  spawn,
  story,
  write,
} from '../../test/support/model';
import { expect, expectAccessible, test } from '../support/test';
import { Graph } from './graph';

const writeIt = ({ task }) => write(`${task.subject.toLowerCase()}.js`, `// ${task.subject}\n`);
const work = story(on('task_assignment', writeIt, complete('All **there**.'), 'Landed.'));

async function addTeammate(graph, name, { plansFirst = false } = {}) {
  await graph.button('Add teammate').click();
  const dialog = graph.page.getByRole('dialog', { name: 'Add a teammate' });
  await dialog.getByLabel('Name').fill(name);
  await dialog.getByLabel('Plans first').setChecked(plansFirst);
  await dialog.getByRole('button', { name: 'Add teammate' }).click();
  await expect(dialog).toBeHidden();
}

test('a graph drawn by hand is run, changed and steered until it has landed', async ({
  desktop,
}) => {
  const schema = hold();
  const server = await desktop.serve(
    cast({
      alice: story(
        on(
          'is yours: Schema',
          schema.before(bash('node -e "console.log(6 * 7)"')),
          writeIt,
          complete(),
          'Landed.',
        ),
        on('task_assignment', writeIt, complete(), 'Landed.'),
        on('in cents', write('prices.js', '// in cents\n'), 'Prices are in cents.'),
      ),
      bob: story(
        on(
          'task_assignment',
          call('SubmitPlan', { plan: '1. Write the receipts' }),
          writeIt,
          complete(),
          'Landed.',
        ),
      ),
    }),
  );
  // Every command asks, whether or not this machine has a sandbox.
  const graph = await Graph.open(desktop, [], { mode: 'acceptEdits' });
  const settings = await desktop.call('settings.read');
  await desktop.call('settings.write', {
    settings: { ...settings, permissions: { ask: ['Bash'] } },
  });
  const { page, panel } = graph;

  await test.step('draw', async () => {
    const { x, y, width } = await graph.canvas.boundingBox();
    await page.mouse.dblclick(x + width * 0.4, y + 90);
    await graph.nameNewTask('Schema');
    const start = await graph.on(1, 0.5, 1);
    await graph.drag(start, { x: start.x - 160, y: start.y + 80 });
    await graph.nameNewTask('Routes');
    await graph.settle(2);
    await graph.drag(await graph.on(1, 0.5, 1), { x: start.x + 160, y: start.y + 80 });
    await graph.nameNewTask('Tax');
    await graph.settle(3);
    await page.mouse.dblclick(start.x, start.y + 340);
    await graph.nameNewTask('Receipts');
    await graph.connect(2, 4);
    await expect(graph.card(4)).toContainText('Waits for #2');
  });
  const drawn = ['1 Schema', '2 Routes after 1', '3 Tax after 1', '4 Receipts after 2'];
  expect(await graph.stored()).toEqual(drawn);

  await test.step('have a cycle refused', async () => {
    await graph.pull(await graph.on(4, 0.5, 1), await graph.on(1));
    await expect(page.getByText('That would make a cycle: 1 → 2 → 4 → 1')).toBeVisible();
    const red = await page
      .getByText('That would make')
      .evaluate((text) => getComputedStyle(text).color);
    for (const id of [1, 2, 4]) await expect(graph.card(id)).toHaveCSS('outline-color', red);
    await expect(graph.card(3)).not.toHaveCSS('outline-color', red);
    await expect(graph.edge(2, 4).locator('[data-mark=cycle]')).toHaveCSS('color', red);
    await page.mouse.up();
    await expect(page.getByText('Refused: that edge would make a cycle')).toBeVisible();
    expect(await graph.stored()).toEqual(drawn);
  });

  await test.step('undo', async () => {
    await graph.connect(2, 3);
    await expect(graph.card(3)).toContainText('Waits for #1 and #2');
    await page.keyboard.press('ControlOrMeta+z');
    await expect.poll(graph.stored).toEqual(drawn);
  });

  await test.step('add teammates and start', async () => {
    await addTeammate(graph, 'alice');
    await addTeammate(graph, 'bob', { plansFirst: true });
    for (const [id, owner] of [
      [1, 'alice'],
      [2, 'alice'],
      [3, 'alice'],
      [4, 'bob'],
    ]) {
      await graph.card(id).click();
      await panel.getByRole('button', { name: 'Owner: Anyone' }).click();
      await page.getByRole('option', { name: owner }).click();
      await expect(graph.card(id)).toContainText(owner);
    }
    await graph.button('Close the task').click();
    await graph.button('Start').click();
    await schema.reached;
    await expect(graph.card(1)).toContainText('Working');
  });
  const places = await graph.places();

  await test.step('change an edge mid-run', async () => {
    await graph.connect(3, 2);
    await expect(graph.card(2)).toContainText('Waits for #1 and #3');
    schema.release();
  });

  await test.step('steer a teammate, and answer its permission', async () => {
    await expect(graph.card(1)).toContainText(/Needs you.*Holds up 3 tasks/);
    await graph.card(1).click();
    await panel.getByRole('button', { name: 'Open log' }).click();
    await page.getByLabel('Message alice').fill('Keep prices in cents.');
    await page.keyboard.press('Enter');
    await expect(page.getByLabel('Message alice')).toHaveValue('');
    await graph.card(1).click();
    await expect(panel.getByRole('button', { name: 'Allow once' })).toBeEnabled();
    await expectAccessible(desktop);
    await panel.getByRole('button', { name: 'Allow once' }).click();
  });

  await test.step('answer a plan', async () => {
    await expect(graph.card(4)).toContainText('Needs you');
    await graph.card(4).click();
    await expect(panel).toContainText('Write the receipts');
    await panel.getByRole('button', { name: 'Approve' }).click();
    await expect(graph.card(4)).toContainText(/Landed.*\+1 −0/);
  });

  const { history } = server.requestsOf('alice').at(-1);
  const letters = history.flatMap(({ letters }) => letters);
  const assigned = letters.filter(({ type }) => type === 'task_assignment');
  expect(assigned.map(({ task }) => task.subject)).toEqual(['Schema', 'Tax', 'Routes']);
  expect(history.flatMap(({ results }) => results)[0].text).toContain('42');
  expect(desktop.repo.filesAt('kumiki/checkout/main')).toEqual([
    'README.md',
    'prices.js',
    'receipts.js',
    'routes.js',
    'schema.js',
    'tax.js',
  ]);
  expect(await graph.places()).toEqual(places);
});

test('the lead’s draft is edited before Start, and a landed task tells its story', async ({
  desktop,
}) => {
  const plan = [createTask('Cart'), createTask('Tax', { blockedBy: ['1'] }), createTask('Extra')];
  await desktop.serve(
    cast({ 'team-lead': story(on('prompt', [...plan, spawn('alice')], 'Drafted.')), alice: work }),
  );
  const graph = await Graph.launch(desktop);
  const { page, panel } = graph;
  const options = { check: 'echo all green' };
  await desktop.call('team.run', {
    name: graph.team,
    repo: desktop.repo.path,
    goal: 'Shop',
    draft: true,
    options,
  });
  await desktop.openTeam(graph.team);
  await expect(graph.card(1)).toContainText('Waits for Start');

  await graph.click(await graph.on(3));
  await page.keyboard.press('Delete');
  await expect(graph.card(3)).toBeHidden();
  await graph.card(2).click();
  await panel.getByLabel('Review before it lands').click();
  await expect(panel.getByLabel('Review before it lands')).toBeChecked();
  await graph.button('Start').click();
  await expect(graph.card(2)).toContainText('In review');
  await panel.getByRole('button', { name: 'Land', exact: true }).click();
  await expect(graph.card(2)).toContainText('Landed');

  const section = (name) => panel.getByRole('group', { name, exact: true });
  await expect(section('Note').locator('strong')).toHaveText('there');
  await expect(section('Check')).toContainText(/Passed.*all green/s);
  await expect(section('Changes')).toContainText('// Tax');
  await expect(section('History')).toContainText(
    /You changed its review.*alice started it.*alice landed it/,
  );
  await expect(panel).toContainText(/Cost.*tokens/);
  await expectAccessible(desktop);
});

test('an edit of a running or landed task says first what will happen', async ({ desktop }) => {
  const stuck = hold();
  const isAssigned = ({ letters }) => letters.some(({ type }) => type === 'task_assignment');
  await desktop.serve((turn) => (isAssigned(turn) ? writeIt : stuck.before('Still here.')));
  const graph = await Graph.open(desktop, ['Cart', ['Tax', 1]]);
  const { page, panel } = graph;
  const choose = async (name) => {
    await panel.getByRole('button', { name: /^Actions for/ }).click();
    await page.getByRole('menuitem', { name }).click();
  };
  await desktop.call('member.add', { team: graph.team, name: 'alice', role: '', prompt: '' });
  await graph.button('Start').click();
  await stuck.reached;

  await graph.card(1).click();
  await choose('Delete');
  await expect(page.getByRole('alertdialog')).toContainText(
    'committed to kumiki/checkout/task-1, which is kept',
  );
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alertdialog')).toBeHidden();

  await choose('Land now…');
  await page.getByRole('dialog').getByRole('button', { name: 'Land now' }).click();
  await expect(graph.card(1)).toContainText('Landed');
  expect(desktop.repo.filesAt('kumiki/checkout/main')).toContain('cart.js');

  await expect(graph.card(2)).toContainText('Working');
  await graph.card(2).click();
  await expect(async () => {
    await panel.getByRole('button', { name: 'Refresh the changes' }).click();
    expect(await panel.innerText()).toContain('tax.js');
  }).toPass();
  await choose('Delete');
  await page.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).click();
  await expect.poll(() => desktop.repo.filesAt('kumiki/checkout/task-2')).toContain('tax.js');

  await graph.card(1).click();
  await choose('Reopen…');
  await expect(page.getByRole('dialog')).toContainText('its code stays on the team branch');
  await graph.button('Continue').click();
  await expect(graph.card(1)).not.toContainText('Landed');
  expect(desktop.repo.filesAt('kumiki/checkout/main')).toContain('cart.js');
  stuck.release();
});
