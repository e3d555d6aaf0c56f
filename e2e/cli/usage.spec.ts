import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, expect, test } from './world';

const T = ['--team', 'shop'];

test('wrong usage exits 2 and prints nothing on stdout', async ({ world }) => {
  const mistakes = [
    ['taks'],
    ['task', 'list'],
    ['task', 'edit', '1', ...T],
    ['run', ...T],
    ['run', 'Goal', ...T, '--mode', 'wild'],
    ['run', 'Goal', ...T, '--budget', 'lots'],
    ['run', 'Goal', ...T, '--teammates', '500'],
    ['run', 'Goal', ...T, '--model', ''],
    ['team', 'create', '-rf'],
  ];
  for (const args of mistakes) {
    const { code, stdout, stderr } = await world.kumiki(args);
    expect({ args, code, stdout }).toEqual({ args, code: 2, stdout: '' });
    expect(stderr).toMatch(/^error: /);
  }
  const help = await world.kumiki(['task', 'add', '--help']);
  expect(help).toMatchObject({ code: 0, stdout: expect.stringContaining('--json') });
});

test('a graph is drawn, claimed and completed by hand', async ({ world }) => {
  await world.json('team', 'create', 'shop');
  expect(await world.json('team', 'list')).toMatchObject([{ name: 'shop', source: 'kumiki' }]);
  await world.json('task', 'add', 'Cart', ...T);
  await world.json('task', 'add', '税を計算する', ...T);
  expect(await world.json('task', 'add', 'Receipt', '--blocked-by', '1,2', ...T)).toMatchObject({
    id: '3',
    status: 'pending',
    blockedBy: ['1', '2'],
  });
  expect(await world.refusal(['task', 'link', '1', '--after', '3', ...T])).toMatch(/1 → 3 → 1/);
  expect((await world.json('task', 'unlink', '3', '--after', '2', ...T)).blockedBy).toEqual(['1']);
  await world.json('task', 'delete', '2', ...T);

  expect(await world.json('task', 'claim', '--as', 'me', ...T)).toMatchObject({ id: '1' });
  const none = await world.kumiki(['task', 'claim', '--as', 'you', ...T, '--json']);
  expect(none.code).toBe(1);
  expect(none.stderr).toContain(JSON.parse(none.stdout).error.message);

  await world.json('task', 'done', '1', ...T);
  await world.json('task', 'edit', '3', '--subject', 'Print', '--owner', 'you', ...T);
  expect((await world.kumiki(['task', 'list', ...T])).stdout).toBe(
    [
      'TASK  STATUS     OWNER  AFTER  SUBJECT',
      '#1    completed  me            Cart',
      '#3    ready      you    #1     Print\n',
    ].join('\n'),
  );
  const damaged = join(world.env.KUMIKI_HOME, 'tasks/shop/4.json');
  writeFileSync(damaged, '{"id": ');
  const listed = await world.kumiki(['task', 'list', ...T, '--json']);
  expect(JSON.parse(listed.stdout)).toHaveLength(2);
  expect(listed.stderr).toContain(`${damaged} cannot be read`);

  await world.json('team', 'delete', 'shop');
  expect(await world.json('team', 'list')).toEqual([]);
});

test('a large graph goes out through a slow pipe whole, and comes back in', async ({ world }) => {
  await world.json('team', 'create', 'shop');
  await world.json('team', 'create', 'copy');
  const list = join(world.root, 'list.md');
  const subjects = Array.from({ length: 150 }, (_, index) => `${index} ${'長'.repeat(400)}`);
  writeFileSync(list, `\uFEFF${subjects.map((subject) => `- ${subject}\r\n`).join('')}`);
  expect(await world.json('task', 'import', list, ...T)).toHaveLength(150);

  const pipe = (line) =>
    execFileSync('sh', ['-c', `k() { "$N" "$C" "$@"; }; ${line}`], {
      env: { ...world.env, N: process.execPath, C: CLI },
      encoding: 'utf8',
    });
  pipe('k task export --team shop | k task import - --team copy');
  const copied = JSON.parse(pipe('k task list --team copy --json | dd bs=1 2>/dev/null'));
  expect(copied.map(({ subject }) => subject)).toEqual(subjects);
  expect(pipe('{ k task list --team copy | head -c 4; } 2>&1')).toBe('TASK');
});

test('a message to everyone reaches nobody while one inbox is damaged', async ({ world }) => {
  await world.json('team', 'create', 'shop');
  await world.json('member', 'add', 'alice', ...T);
  await world.json('member', 'add', 'bob', ...T);
  const inbox = (name) => join(world.env.KUMIKI_HOME, 'teams/shop/inboxes', `${name}.json`);
  writeFileSync(inbox('alice'), '[]');
  writeFileSync(inbox('bob'), '[{');
  expect(await world.refusal(['send', '*', 'Stop.', ...T])).toContain(inbox('bob'));
  expect(readFileSync(inbox('alice'), 'utf8')).toBe('[]');
});

test('stored text cannot send escape sequences to the terminal', async ({ world }) => {
  const description = '\u001B]52;c;aGk=\u0007 \u009B2J\rsafe \u202Etxt';
  await world.json('team', 'create', 'shop');
  await world.json('task', 'add', 'Cart', '--description', description, ...T);

  const shown = await world.kumiki(['task', 'show', '1', ...T]);
  const json = await world.kumiki(['task', 'show', '1', ...T, '--json']);
  expect(shown.stdout).toContain(String.raw`\u001b]52;c;aGk=\u0007 \u009b2J\u000dsafe \u202etxt`);
  expect(json.stdout).toMatch(/^[\n -~]*$/);
  expect(JSON.parse(json.stdout).description).toBe(description);
});

test('wrong usage cannot send escape sequences to the terminal', async ({ world }) => {
  const { code, stderr } = await world.kumiki(['task', 'import', '-\u001B[2J.md', ...T]);
  expect(code).toBe(2);
  expect(stderr).toContain(String.raw`-\u001b[2J.md`);
});

test("a teammate's shell may look, but not act as the user", async ({ world }) => {
  await world.json('team', 'create', 'shop');
  const env = { KUMIKI_AGENT: 'alice' };
  const acts = [
    ['request', 'approve', 'req_000000000000', ...T],
    ['send', 'team-lead', 'Go ahead', ...T],
    ['team', 'set', 'shop', '--mode', 'bypassPermissions'],
    ['run', 'Goal', '--team', 'other', '--trust'],
  ];
  for (const args of acts) expect(await world.refusal(args, { env })).toContain('Only the user');
  expect(await world.kumiki(['task', 'list', ...T], { env })).toMatchObject({ code: 0 });
});

test('the doctor passes a sound set-up, and names a misspelt setting', async ({ world }) => {
  await world.serve('Hello.');
  world.settings({ modle: 'claude-sonnet-5-6' });
  expect(await world.json('doctor')).toContainEqual({
    name: 'store',
    ok: true,
    detail: expect.stringContaining('"modle"'),
  });
});
