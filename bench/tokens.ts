// What tasks cost under default settings, by the scripted server's count and the documented cache rules.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { openConnection } from '../test/support/connection';
import { isolatedEnv } from '../test/support/env';
import { startScriptedServer } from '../test/support/model';
import { makeRepo } from '../test/support/repo';
import { allInOne, PROJECT, taskByTask, usageOf } from '../test/support/token-runs';
import { benchFolder } from './support/measure';
import { report } from './team/rig';

async function run(script, teammates, tasks) {
  const root = benchFolder();
  const server = await startScriptedServer({ script });
  const env = isolatedEnv(root, server.url);
  const api = openConnection(env);
  try {
    const { path } = makeRepo(join(root, 'repo'), PROJECT, env);
    return await usageOf(api, path, { team: 'bench', teammates, tasks });
  } finally {
    await Promise.all([api.close(), server.close()]);
    rmSync(root, { recursive: true, force: true });
  }
}

const [few, many] = [await run(taskByTask, 1, 5), await run(taskByTask, 1, 50)];
report(
  'Input tokens for 50 independent tasks by one teammate',
  `${many.sent}, ${(many.sent / few.sent).toFixed(1)} times those of 5`,
  'at most 12 times',
  few.sent,
);

const [team, alone] = [await run(taskByTask, 4, 20), await run(allInOne(20), 1, 1)];
report(
  'Billed cost of 4 teammates on 20 tasks',
  `$${team.cost.toFixed(3)}, ${(team.cost / alone.cost).toFixed(2)} times that of one agent`,
  'at most 1',
  `$${alone.cost.toFixed(3)}`,
);
