import { execa } from 'execa';
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { electronFlags } from '../../src/main/cli/electron';
import { makeRepo } from '../../test/support/repo';
import { expect, test } from '../cli/world';
import { BUILD } from '../support/desktop';
import { copySource, install, openToTests, TEST_FLAGS, withWindow } from './install';

const ALL_LANDED = { tasks: Array(8).fill({ status: 'completed' }) };

async function expectDemoAndWindow(world) {
  expect(await world.json('demo')).toMatchObject(ALL_LANDED);
  await openToTests(world);
  await withWindow(world, async (page) => {
    await page.getByRole('navigation', { name: 'Teams' }).getByText('demo').first().click();
    await expect(page.getByText('Print the receipt').first()).toBeVisible();
  });
}

test.beforeEach(({ world }) => {
  test.slow();
  delete world.env.ANTHROPIC_API_KEY;
});

test('the packed tarball runs the demo and opens the window', async ({ world }) => {
  const source = join(world.root, 'source');
  await copySource(source);
  cpSync(BUILD, join(source, 'out'), { recursive: true });
  symlinkSync(resolve('node_modules'), join(source, 'node_modules'));
  const packed = await execa({ cwd: source })`npm pack --ignore-scripts --silent`;

  await install(world, join(source, packed.stdout.split('\n').at(-1)));
  await expectDemoAndWindow(world);
});

test('an install from a git URL builds, runs the demo and opens the window', async ({ world }) => {
  const source = join(world.root, 'source');
  await copySource(source);
  makeRepo(source, {}, world.env);

  await install(world, `git+${pathToFileURL(source)}`);
  await expectDemoAndWindow(world);
});

test('the packaged app runs the demo, and will not act as Node', async ({ world }) => {
  const out = join(world.root, 'dist');
  await execa({ preferLocal: true })`tsx scripts/package.ts --dir --out ${out}`;
  const folder = readdirSync(out).find((name) => /^(linux|mac)/.test(name));
  const program = process.platform === 'darwin' ? 'Kumiki.app/Contents/MacOS/Kumiki' : 'kumiki';
  const executable = join(out, folder, program);
  world.command = [executable, ...electronFlags(), ...TEST_FLAGS];
  // But for the fuse, this would keep the window from ever opening.
  world.env.ELECTRON_RUN_AS_NODE = '1';

  await withWindow(world, async (page) => {
    await page.getByRole('main').getByRole('button', { name: 'Run the demo' }).click();
    await page.getByRole('heading', { level: 1, name: 'demo' }).waitFor();
    const { value } = await page.evaluate(() => window.kumiki.call('team.wait', { team: 'demo' }));
    expect(value).toMatchObject(ALL_LANDED);
    expect(value.tasks[6].metadata.kumiki.check).toMatchObject({ passed: true });
  });
});
