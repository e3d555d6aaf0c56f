import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, test } from '../support/test';
import { DIAMOND, Graph, STORED } from './graph';

test('edges and tasks are reconnected, deleted and moved by mouse, and each edit is undone', async ({
  desktop,
}) => {
  const graph = await Graph.open(desktop, DIAMOND);
  const { page } = graph;
  const laidOut = await graph.places();
  const mark = (blocker, id) => graph.edge(blocker, id).locator('[data-mark]');
  await expect(mark(2, 4)).toHaveAttribute('data-mark', 'critical');
  await expect(mark(3, 4)).toHaveCount(0);

  await graph.click(await graph.along(3, 4));
  await graph.drag(await graph.on(3, 0.5, 1.07), await graph.on(1));
  await expect.poll(graph.stored).toContain('4 Checkout after 1,2');

  await graph.click(await graph.along(1, 3));
  await page.keyboard.press('Delete');
  await expect.poll(graph.stored).toContain('3 Tax');

  await graph.click(await graph.on(3, 0.9), { clickCount: 2 });
  await expect(page.getByLabel('Title of #3')).toBeFocused();
  await page.keyboard.type('Assignment');
  await page.keyboard.press('Enter');
  await expect.poll(graph.stored).toContain('3 Assignment');

  await graph.click(await graph.on(2), { button: 'right' });
  await expect(mark(1, 2)).toHaveAttribute('data-mark', 'before');
  await expect(mark(2, 4)).toHaveAttribute('data-mark', 'after');
  await expect(graph.card(3)).toHaveAttribute('data-mark', 'unrelated');
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  const edited = ['1 Schema', '3 Assignment', '4 Checkout after 1'];
  await expect.poll(graph.stored).toEqual(edited);
  await expect(graph.card(2)).toBeHidden();

  const from = await graph.on(4);
  await graph.drag(from, { x: from.x + 120, y: from.y + 60 });
  await expect(graph.button('Undo: Move #4')).toBeEnabled();
  const moved = await graph.places();
  expect(moved).toEqual({
    1: laidOut[1],
    3: laidOut[3],
    4: expect.not.stringContaining(laidOut[4]),
  });

  for (let step = 0; step < 5; step++) await page.keyboard.press('ControlOrMeta+z');
  await expect(graph.button('Undo')).toBeDisabled();
  expect(await graph.stored()).toEqual(STORED);
  for (let step = 0; step < 5; step++) await page.keyboard.press('ControlOrMeta+Shift+z');
  await expect(graph.button('Redo')).toBeDisabled();
  expect(await graph.stored()).toEqual(edited);

  await page.reload();
  await graph.settle(4);
  expect(await graph.places()).toEqual(moved);
  await graph.button('Tidy').click();
  await expect.poll(() => desktop.call('layout.read', { team: graph.team })).toEqual({});
  await expect.poll(graph.places).not.toEqual(moved);
});

test('the graph and the list are used by keyboard alone', async ({ desktop }) => {
  const graph = await Graph.open(desktop);
  const { page, panel } = graph;
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const selected = page.locator('.selected > [data-task], [data-task][aria-selected=true]');
  const pick = async (key, text) => {
    await press(key);
    await expect(page.getByRole('dialog').getByRole('combobox')).toBeFocused();
    await page.keyboard.type(text);
  };
  await expect(page.getByText('No tasks yet')).toBeVisible();

  await press('n');
  await graph.nameNewTask('Schema');
  await expect(selected).toContainText('Schema');
  await press('Shift+N');
  await graph.nameNewTask('Routes');
  await expect(selected).toContainText('Routes');
  await press('ArrowUp', 'Enter');
  await expect(panel.getByLabel('Title')).toHaveValue('Schema');
  await pick('b', 'rou');
  await expect(page.getByRole('option')).toContainText('Would make a cycle: 1 → 2 → 1');
  await expect(page.getByRole('option')).toBeDisabled();
  await press('Escape');
  await expect(graph.canvas).toBeFocused();
  await press('Escape');
  await expect(panel).toBeHidden();

  // The V key of a Russian keyboard.
  await graph.canvas.dispatchEvent('keydown', { key: 'м', code: 'KeyV' });
  const list = page.getByRole('grid', { name: 'Tasks' });
  await expect(list).toBeFocused();
  await press('n');
  await graph.nameNewTask('Tax');
  await expect(selected).toContainText('Tax');
  await pick('b', '2');
  await expectAccessible(desktop);
  await press('Enter');
  await expect(selected).toContainText('Waits for #2');
  await expect(list).toBeFocused();
  await press('Home', 'ArrowDown', 'F2');
  await page.keyboard.type('API');
  await press('Enter');
  await expect.poll(graph.stored).toEqual(['1 Schema', '2 API after 1', '3 Tax after 2']);
  await expectAccessible(desktop);

  await press('Shift+ArrowDown');
  await expect(selected).toHaveCount(2);
  await press('Delete');
  await expect.poll(graph.stored).toEqual(['1 Schema']);
  await press('ControlOrMeta+z');
  await expect(graph.card(3)).toBeVisible();
  await pick('/', 'tax');
  await press('Enter');
  await expect(panel.getByLabel('Title')).toHaveValue('Tax');
  await expect(list).toBeFocused();
});

test('typing outlasts an agent’s edit, and Enter during composition commits nothing', async ({
  desktop,
}) => {
  const graph = await Graph.open(desktop, DIAMOND);
  const { page, panel } = graph;
  await graph.card(1).click();
  await panel.getByRole('button', { name: 'Edit the description' }).click();
  await page.keyboard.type('Use **cents**');
  await graph.set(1, { description: 'Use floats' });
  await expect(panel).toContainText(/Someone else changed this.*Use floats/);
  await page.keyboard.type(' only');
  await graph.card(2).click();
  await graph.card(1).click();
  await expect(panel.getByRole('textbox', { name: 'Description' })).toHaveValue(
    'Use **cents** only',
  );
  await panel.getByRole('button', { name: 'Save' }).click();
  await expect(panel.locator('strong', { hasText: 'cents' })).toBeVisible();

  await graph.canvas.press('F2');
  const title = page.getByLabel('Title of #1');
  const ime = await page.context().newCDPSession(page);
  await ime.send('Input.imeSetComposition', {
    text: 'ちゅうもん',
    selectionStart: 5,
    selectionEnd: 5,
  });
  await graph.set(1, { subject: 'Theirs' });
  await expect(panel).toContainText(/Someone else changed this.*Theirs/);
  await ime.send('Input.dispatchKeyEvent', {
    type: 'rawKeyDown',
    key: 'Enter',
    windowsVirtualKeyCode: 229,
  });
  await ime.send('Input.insertText', { text: '注文' });
  await expect(title).toHaveValue('注文');
  expect(await graph.stored()).toContain('1 Theirs');
  await page.keyboard.press('Enter');
  await expect.poll(graph.stored).toContain('1 注文');
});

test('a pasted list becomes tasks, and the graph goes out and in as files', async ({ desktop }) => {
  const graph = await Graph.open(desktop, DIAMOND);
  const { page } = graph;
  const paste = async (list) => {
    await desktop.app.evaluate(({ clipboard }, text) => clipboard.writeText(text), list);
    await page.keyboard.press('ControlOrMeta+v');
  };
  await paste('- [x] T1 Done\n- [ ] T2 Store\n- [ ] T3 Show (after T2)');
  const preview = page.getByRole('dialog', { name: 'Add 2 tasks?' });
  await expect(preview).toContainText('Ticked items: T1.');
  await expect(preview.getByRole('listitem')).toHaveText([
    'T2 Store',
    'T3 Show (after T2) after 1',
  ]);
  await preview.getByRole('button', { name: 'Add 2 tasks' }).click();
  await expect
    .poll(graph.stored)
    .toEqual([...STORED, '5 T2 Store', '6 T3 Show (after T2) after 5']);
  await graph.button('Undo').click();
  await expect.poll(graph.stored).toEqual(STORED);

  await paste('- 領収書\r\n- Docs\r\n');
  await expect.poll(graph.stored).toEqual([...STORED, '7 領収書', '8 Docs']);
  await graph.button('Undo').click();
  await expect.poll(graph.stored).toEqual(STORED);

  // Only the system's file dialogs are answered for the user.
  await desktop.app.evaluate(({ dialog }, root) => {
    dialog.showSaveDialog = async (_window, { defaultPath }) => ({
      filePath: `${root}/${defaultPath}`,
    });
    dialog.showOpenDialog = async () => ({ filePaths: [`${root}/checkout-tasks.json`] });
  }, desktop.root);
  const choose = async (name) => {
    await graph.button('More for tasks').click();
    await page.getByRole('menuitem', { name }).click();
  };
  const saved = (name) => () =>
    readFileSync(join(desktop.root, name), { encoding: 'utf8', flag: 'a+' });
  await choose('Export tasks as Mermaid…');
  await expect.poll(saved('checkout-tasks.mmd')).toMatch(/^flowchart.*Checkout.*-->/s);
  await choose('Export tasks as JSON…');
  await expect.poll(saved('checkout-tasks.json')).toContain('Checkout');
  await choose('Import tasks…');
  await expect
    .poll(graph.stored)
    .toEqual([
      ...STORED,
      '9 Schema',
      '10 Routes after 9',
      '11 Tax after 9',
      '12 Checkout after 10,11',
    ]);

  writeFileSync(join(desktop.root, 'checkout-tasks.json'), '{ "tasks": [');
  await choose('Import tasks…');
  await expect(page.getByRole('alert').filter({ hasText: 'JSON' })).toBeVisible();
  expect(await graph.stored()).toHaveLength(8);
});

test('a title that was not stored is offered again', async ({ desktop }) => {
  const graph = await Graph.open(desktop, ['Routes']);
  await graph.set(1, { status: 'in_progress', owner: 'alice' });
  await expect(graph.card(1)).toContainText('Working');
  const top = await graph.on(1, 0.5, 0);
  await graph.drag(top, { x: top.x + 300, y: top.y - 40 });
  await graph.nameNewTask('Schema');
  await graph.button('Cancel').click();
  await expect(graph.canvas).toBeFocused();
  await graph.canvas.press('n');
  await expect(graph.page.getByLabel('Title of the new task')).toHaveValue('Schema');
});
