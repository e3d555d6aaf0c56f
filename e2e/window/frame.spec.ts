import { existsSync } from 'node:fs';
import { DIAMOND, Graph } from '../graph/graph';
import { expect, test } from '../support/test';

test('panels keep their widths, and the log file is shown from the menu', async ({ desktop }) => {
  const graph = await Graph.open(desktop, DIAMOND);
  const { page } = graph;
  const widthOf = async (part) => Math.round((await part.boundingBox()).width);
  const sidebar = page.getByRole('navigation', { name: 'Teams' });
  const [sidebarWas, handle] = [await widthOf(sidebar), page.getByLabel('Resize the side panel')];

  await page.getByLabel('Resize the sidebar').press('ArrowLeft');
  await expect.poll(() => widthOf(sidebar)).toBeLessThan(sidebarWas);
  const narrower = await widthOf(sidebar);
  await graph.click(await graph.on(1));
  await graph.panel.getByLabel('Title').waitFor();
  expect(await widthOf(sidebar)).toBe(narrower);
  const wider = (await widthOf(graph.panel)) + 100;
  const { x } = await handle.boundingBox();
  await graph.drag({ x, y: 400 }, { x: x - 100, y: 400 });
  await expect.poll(() => widthOf(graph.panel)).toBe(wider);

  await page.reload();
  await graph.click(await graph.on(1));
  await expect.poll(() => widthOf(graph.panel)).toBe(wider);
  expect(await widthOf(sidebar)).toBe(narrower);

  await test.step('the view gets the keys back from the side panel', async () => {
    const tasks = page.getByRole('application', { name: 'Task graph' });
    await graph.panel.getByLabel('Title').press('ControlOrMeta+1');
    await expect(tasks).toBeFocused();
    await graph.panel.getByLabel('Title').press('ControlOrMeta+\\');
    await expect(graph.panel).toBeHidden();
    await expect(tasks).toBeFocused();
  });

  const shown = await desktop.app.evaluate(
    ({ Menu, shell }) =>
      new Promise((done) => {
        shell.showItemInFolder = done;
        Menu.getApplicationMenu().getMenuItemById('log').click();
      }),
  );
  expect(existsSync(shown)).toBe(true);
});

test('a start shows the first screen if the team that was open last is gone', async ({
  desktop,
}) => {
  const page = await desktop.launch();
  await page.evaluate(() => localStorage.setItem('last-team', 'gone'));
  await page.reload();
  await expect(page.getByRole('button', { name: 'Run the demo' })).toBeVisible();
});
