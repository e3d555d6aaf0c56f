import { execa } from 'execa';
import { expect, test } from 'vitest';
import { isolatedEnv } from '../support/env';
import { call, cast, complete, createTask, on, spawn, story, write } from '../support/model';
import { scratch } from '../support/scratch';
import { serve } from '../support/serve';

test('the live test runs a team to its end with nobody at hand', async () => {
  const total = 'export const total = (all) => 2 * all.reduce((a, b) => a + b, 0);\n';
  const ask = call('AskUser', { question: 'Tabs?' });
  const server = await serve(
    cast({
      'team-lead': story(on('prompt', [createTask('total'), spawn('alice')], 'Planned.')),
      alice: story(on('task_assignment', ask, write('total.js', total), complete(), 'Landed.')),
    }),
  );
  const root = scratch();
  const env = { ...isolatedEnv(root, server.url), TMPDIR: root };
  const { stdout } = await execa('tsx', ['scripts/test-live.ts'], { env, preferLocal: true });
  expect(stdout).toMatch(/% cached.*Passed/s);
});
