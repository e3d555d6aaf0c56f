import { expect, it } from 'vitest';
import { makeWorld } from '../../../support/team';
import { allInOne, PROJECT, taskByTask, usageOf } from '../../../support/token-runs';

async function run(script, teammates, tasks) {
  const { api, repo } = await makeWorld(script, { files: PROJECT });
  return usageOf(api, repo.path, { team: 'shop', teammates, tasks });
}

it('sends at most 12 times the tokens for 50 tasks that it sends for 5', async () => {
  const [few, many] = [await run(taskByTask, 1, 5), await run(taskByTask, 1, 50)];
  expect(many.sent / few.sent).toBeLessThanOrEqual(12);
});

it('bills 4 teammates on 20 tasks no more than one agent that makes the same calls', async () => {
  const [team, alone] = [await run(taskByTask, 4, 20), await run(allInOne(20), 1, 1)];
  expect(team.cost).toBeGreaterThan(0);
  expect(team.cost).toBeLessThanOrEqual(alone.cost);
});
