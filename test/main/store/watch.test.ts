// Each of these is what one of the workarounds for chokidar in store/watch.ts is there for.
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watchFolder } from '../../../src/main/store/watch';
import { scratch } from '../../support/scratch';

async function watched() {
  const dir = join(scratch(), 'inboxes');
  mkdirSync(dir);
  const heard = new Set();
  onTestFinished(await watchFolder(dir, (name) => heard.add(name ?? 'anything')));
  const hears = (name) => vi.waitFor(() => expect(heard).toContain(name), { timeout: 20_000 });
  return { dir, hears };
}

test('a watch hears a write although the environment asks chokidar to poll', async () => {
  vi.stubEnv('CHOKIDAR_USEPOLLING', 'true');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { dir, hears } = await watched();
  writeFileSync(join(dir, 'alice.json'), '[]');
  await hears('alice.json');
  expect(process.env.CHOKIDAR_USEPOLLING).toBe('true');
});

test.runIf(process.platform === 'linux')(
  'after more events than Linux keeps, a watch says that anything may have changed',
  async () => {
    const { dir, hears } = await watched();
    // Linux merges equal events that follow each other, so two files take turns.
    for (let n = 0; n < 17_000; n++) appendFileSync(join(dir, `${n % 2}.json`), ' ');
    await hears('anything');
  },
);

test('a watch outlives its folder being removed and made again', async () => {
  const { dir, hears } = await watched();
  rmSync(dir, { recursive: true });
  await hears('anything');
  mkdirSync(dir);
  // The watch is armed again some time after it has said so.
  const writing = setInterval(() => writeFileSync(join(dir, 'alice.json'), '[]'), 20);
  await hears('alice.json').finally(() => clearInterval(writing));
});
