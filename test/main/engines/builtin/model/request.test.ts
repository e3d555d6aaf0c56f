import { expect, test } from 'vitest';
import { paramsFor } from '../../../../../src/main/engines/builtin/request';
import { agentOn, clientOf } from '../../../../support/agent';
import { createTask, spawn, startScriptedServer } from '../../../../support/model';
import { makeWorld } from '../../../../support/team';
import { lead, worker } from '../../../../support/team-scripts';

const params = (limits, { size = 0, effort = undefined } = {}) =>
  paramsFor({ model: 'any', limits, effort }, { system: [], tools: [] }, [], size);

test.each([
  [1_000_000, 128_000, 5000, 128_000],
  [200_000, 64_000, 5000, 64_000],
  [200_000, 128_000, 100_000, 90_000],
  [200_000, 128_000, 158_000, 32_000],
  [200_000, 8192, 158_000, 8192],
])(
  'a window of %i and a limit of %i leave, beside %i, %i',
  (contextWindow, maxOutput, size, most) => {
    expect(params({ contextWindow, maxOutput }, { size }).max_tokens).toBe(most);
  },
);

test.each([
  [undefined, ['low'], undefined],
  ['xhigh', undefined, { effort: 'xhigh' }],
  ['xhigh', ['low', 'medium', 'high', 'max'], { effort: 'high' }],
  ['high', [], undefined],
])('the effort %s, where the model has %j, is sent as %j', (effort, efforts, sent) => {
  const limits = { contextWindow: 200_000, maxOutput: 1000, efforts };
  expect(params(limits, { effort }).output_config).toEqual(sent);
});

test("a gateway that refuses the model's limit is asked for its own from then on", async () => {
  const server = await startScriptedServer({
    script: 'Hi.',
    modelsRoute: false,
    maxOutput: 16_384,
  });
  const { run, tell } = await agentOn('Unused.', { model: clientOf(server) });
  await run();
  tell('More');
  await run();
  await server.close();
  expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([16_384, 16_384]);
  expect(server.problems).toHaveLength(1);
});

test('aliases and efforts reach each member’s requests, and its calls are priced', async () => {
  const world = await makeWorld({
    'team-lead': lead(createTask('a'), spawn('alice'), spawn('bob', { model: 'Haiku' })),
    '*': worker,
  });
  await world.home.writeSettings({
    ...(await world.home.readSettings()),
    model: 'opus',
    effort: 'high',
  });
  await world.run({ mode: 'acceptEdits', teammateModel: 'sonnet[1m]', teammateEffort: 'low' });
  const sent = world.server.requests.map(
    ({ member, body }) => `${member} ${body.model} ${body.output_config.effort} ${body.max_tokens}`,
  );
  expect([...new Set(sent)].sort()).toEqual([
    'alice claude-sonnet-5-6 low 128000',
    'bob claude-haiku-5-5 low 128000',
    'team-lead claude-opus-5-6 high 128000',
  ]);
  const { usage, budget } = await world.call('team.show');
  expect(usage.cost).toBeGreaterThan(0);
  expect(budget).toBe(25);
});
