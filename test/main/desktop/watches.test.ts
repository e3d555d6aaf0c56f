import { expect, onTestFinished, test } from 'vitest';
import { createApi } from '../../../src/main/runtime';
import { Watches } from '../../../src/main/desktop/watches';
import { isolatedEnv } from '../../support/env';
import { makeRepo } from '../../support/repo';
import { scratch } from '../../support/scratch';

test('a page that is gone hears no more of its team, while the list of teams stays live', async () => {
  const api = createApi({ label: 'a test', env: isolatedEnv(scratch()) });
  onTestFinished(() => api.dispose());
  const repo = makeRepo(scratch()).path;
  const watches = new Watches(api);
  await watches.overview();
  const heard = [];
  api.on((event) => event.type === 'tasks' && heard.push(event.team));

  for (const name of ['old', 'new']) await api.call('team.create', { name, repo, draft: true });
  await watches.call('team.watch', { team: 'old' });
  await watches.dropAll();
  await watches.call('team.watch', { team: 'new' });
  for (const team of ['old', 'new']) {
    await api.call('task.edit', { team, edits: [{ op: 'create', subject: 'Cart' }] });
  }

  await expect.poll(() => heard).toContain('new');
  expect(heard).not.toContain('old');
  await expect.poll(async () => (await watches.overview()).teams).toHaveLength(2);
});
