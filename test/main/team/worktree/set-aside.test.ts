import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { setAsideFolder } from '../../../../src/main/team/worktree/set-aside';
import { makeWorld, TEAM } from '../../../support/team';

async function teamWithFolder() {
  const world = await makeWorld({});
  await world.api.call('team.create', { name: TEAM, repo: world.repo.path });
  const folder = setAsideFolder(world.home, await world.store.config.read());
  mkdirSync(join(folder, 'task-1'), { recursive: true });
  return { world, folder };
}

it('keeps and names the files that a deleted team had set aside', async () => {
  const { world, folder } = await teamWithFolder();
  writeFileSync(join(folder, 'task-1', '.env'), 'A=1');
  expect((await world.call('team.delete')).kept).toContain(folder);
  expect(readFileSync(join(folder, 'task-1', '.env'), 'utf8')).toBe('A=1');
});

it('leaves no empty folder behind', async () => {
  const { world, folder } = await teamWithFolder();
  expect((await world.call('team.delete')).kept).not.toContain(folder);
  expect(existsSync(join(folder, '..'))).toBe(false);
});
