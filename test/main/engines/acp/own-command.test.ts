import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { limitIn } from '../../../../src/main/engines/acp/profiles/codex';
import { createTask, hold, on, spawn, story } from '../../../support/model';
import { BRANCH, makeWorld, results } from '../../../support/team';
import { lead } from '../../../support/team-scripts';

const tool = (tool, input) => ({ tool, input });
const cost = (amount) => ({
  update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } },
});

/** Alice runs on `agent.js`, which the user's settings name. */
async function start(world, steps, { env, ...more } = {}) {
  const mine = {
    command: process.execPath,
    args: [join(import.meta.dirname, 'agent.js')],
    env: { STEPS: JSON.stringify(steps), ...env },
    reportsCost: true,
    ...more,
  };
  await world.home.writeSettings({ engines: { mine } });
  await world.start({ teammateEngine: 'mine' });
}

test('an unknown program reaches the code only through Kumiki’s tools, however long they take', async () => {
  const world = await makeWorld({ 'team-lead': lead(createTask('a'), spawn('alice')) });
  const { repo, home, env } = world;
  const own = join(env.HOME, '.mine');
  mkdirSync(own);
  writeFileSync(join(own, 'login'), 'swordfish');
  const worktrees = home.worktreesDir('shop');
  const steps = [
    tool('write', { file_path: 'a.txt', content: 'a\n' }),
    { shell: `touch '${repo.path}/x' ~/x ~/.mine/state; cat ~/.mine/login` },
    { shell: `cat '${repo.path}/README.md' ${worktrees}/*/a.txt 2>/dev/null | wc -c` },
    { shell: 'echo "$ANTHROPIC_API_KEY:${#MINE_API_KEY}"' },
    { ask: { kind: 'execute', title: 'bash(rm -r .)' } },
    { ask: { kind: 'other', title: 'mcp__kumiki__bash' } },
    tool('bash', { command: `cat ~/.mine/login '${home.settingsFile}'; env` }),
    cost(0.25),
    tool('AskUser', { question: 'Which colour?' }),
    cost(0.75),
    tool('TaskUpdate', { taskId: '1', status: 'completed' }),
  ];
  await start(world, steps, {
    env: { MINE_API_KEY: 'made-up-key' },
    sandbox: { write: ['~/.mine'] },
    toolSeconds: 1,
  });
  const { id } = await world.asked('question');
  await expect.poll(() => readdirSync(own)).toContain('cancelled-AskUser');
  await world.call('request.answer', { id, approve: true, feedback: 'Indigo' });
  expect((await world.finish()).status).toBe('finished');

  expect(repo.show(BRANCH, 'a.txt')).toBe('a');
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(readdirSync(own)).toContain('state');
  expect(readdirSync(env.HOME)).not.toContain('x');
  const log = await world.log('alice');
  const told = JSON.parse(log.findLast(({ kind }) => kind === 'text').text);
  expect(told[0]).toContain('You are alice, a teammate');
  expect(told).toEqual(expect.arrayContaining(['0\n', ':11\n', 'reject_once', 'allow_once']));
  expect(told).toContainEqual(expect.stringMatching(/swordfish/));
  expect(told).toContainEqual(expect.stringMatching(/AskUser call was not cancelled[^]*Indigo/));
  expect(results(log)[1].output).not.toMatch(/swordfish|made-up-key/);
  expect((await world.state('alice')).usage.cost).toBe(0.75);
});

const ranByItself = { sessionUpdate: 'tool_call', toolCallId: '1', kind: 'execute', title: 'ls' };

test.each([
  ['runs a command of its own', {}, /ran a tool of its own \(ls\)/],
  ['cannot take Kumiki’s tools', { NO_HTTP: '1' }, /takes no MCP server over HTTP/],
])('a program that %s is stopped, with the reason', async (_what, env, reason) => {
  const world = await makeWorld({
    'team-lead': story(
      on('prompt', [createTask('a'), spawn('alice')], 'Planned.'),
      on('idle_notification', hold().before('Never.')),
    ),
  });
  await start(world, [{ update: { ...ranByItself, status: 'completed' } }], { env });
  await expect
    .poll(() => world.state('alice'))
    .toMatchObject({ state: 'failed', detail: expect.stringMatching(reason) });
});

test.each([
  ['usageLimitExceeded: try again at 2:38 PM.', new Date(2026, 4, 5, 14, 39)],
  ['usageLimitExceeded: Try again at May 7th, 2026 12:05 AM.', new Date(2026, 4, 7, 0, 6)],
  ['usageLimitExceeded: try again later.', undefined],
  ['exceeded retry limit, last status: 429 Too Many Requests', undefined],
])('Codex is at a limit when it says "%s"', (words, reset) => {
  expect(limitIn(words, new Date(2026, 4, 5, 9))).toEqual({
    why: 'plan-limit',
    resetsAt: reset?.getTime(),
  });
});
