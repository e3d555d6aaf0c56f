import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bash, call, complete, createTask, on, spawn, story, write } from '../../support/model';
import { BRANCH, errors, makeWorld, results } from '../../support/team';
import { writeFiles } from '../../support/tools';
import { lead, worker } from '../../support/team-scripts';

const BOXED = { mode: 'acceptEdits' };
const hook = (matcher, command, more = {}) => ({
  matcher,
  hooks: [{ type: 'command', command, ...more }],
});
const prints = (hookSpecificOutput) => `echo '${JSON.stringify({ hookSpecificOutput })}'`;
const doing = (...steps) => story(on('task_assignment', ...steps, complete(), 'Landed.'));
const outputs = async (world, name) => results(await world.log(name)).map(({ output }) => output);

async function trusted(files, scripts, folder = '') {
  const texts = Object.entries(files).map(([name, content]) => [
    name,
    typeof content === 'string' ? content : JSON.stringify(content),
  ]);
  const world = await makeWorld(
    { 'team-lead': lead(createTask('a'), spawn('alice')), ...scripts },
    { files: Object.fromEntries(texts) },
  );
  const repo = join(world.repo.path, folder);
  const { trust } = await world.call('repo.inspect', { repo });
  await world.call('repo.trust', { repo, digest: trust.digest });
  return world;
}

describe('hooks around tools', () => {
  it('block, rewrite, ask and comment, for the lead and a teammate', async () => {
    const hooks = {
      PreToolUse: [
        hook('Write', 'sh', { args: ['${CLAUDE_PROJECT_DIR}/guard.sh', 'no $shell'] }),
        hook('Read', 'echo Not for you >&2; exit 2'),
        hook('Bash', prints({ updatedInput: { command: 'echo rewritten', timeout: 60_000 } })),
        hook('Bash', prints({ permissionDecision: 'ask', permissionDecisionReason: 'Sure?' })),
      ],
      PostToolUse: [hook('Bash', 'cat >&2; exit 2'), hook('Write', 'echo tidy >> a.txt')],
      Stop: [hook('', 'beep')],
    };
    const world = await trusted(
      {
        '.claude/settings.json': { hooks },
        'guard.sh': 'grep -q \'"file_path":"/.*/locked.txt"\' || exit 0; echo "$1" >&2; exit 2',
      },
      {
        'team-lead': lead(call('read', { file_path: 'guard.sh' }), createTask('a'), spawn('alice')),
        alice: doing(write('locked.txt', ''), write('a.txt', 'a\n'), bash('echo asked for')),
      },
    );
    const { warnings } = await world.start(BOXED);
    expect(warnings).toContain('Kumiki does not honour the Stop hooks in .claude/settings.json.');
    expect((await world.asked('permission')).payload).toMatchObject({
      input: { command: 'echo rewritten', timeout_ms: 60_000 },
      reason: expect.stringContaining('Sure?'),
    });
    await world.answer('permission', { approve: true });
    expect((await world.finish()).status).toBe('finished');

    expect(errors(await world.log('team-lead'))).toEqual([expect.stringContaining('Not for you')]);
    const [refused, , ran] = await outputs(world, 'alice');
    expect(refused).toBe('A PreToolUse hook blocked this call: no $shell');
    expect(JSON.parse(ran.slice(ran.indexOf('{')))).toMatchObject({
      hook_event_name: 'PostToolUse',
      tool_name: 'Bash',
      tool_input: { command: 'echo rewritten', timeout: 60_000 },
      tool_response: { stdout: expect.stringContaining('rewritten') },
      permission_mode: 'acceptEdits',
    });
    expect(world.repo.git('show', `${BRANCH}:a.txt`).trim()).toBe('a\ntidy');
    expect(world.repo.git('ls-tree', '--name-only', BRANCH)).not.toContain('locked.txt');
  });

  it('can spare the user a question, but cannot overrule a deny rule', async () => {
    const settings = {
      hooks: { PreToolUse: [hook('Write', prints({ permissionDecision: 'allow' }))] },
      permissions: { deny: ['Edit(b.txt)'] },
    };
    const alice = doing(write('a.txt', ''), write('b.txt', ''));
    const world = await trusted({ '.claude/settings.json': settings }, { alice });
    expect((await world.run({ mode: 'default' })).status).toBe('finished');
    expect(errors(await world.log('alice'))).toEqual([expect.stringContaining('Edit(b.txt)')]);
  });
});

it('disableBypassPermissionsMode refuses that mode, and the doctor names what is not honoured', async () => {
  const permissions = { disableBypassPermissionsMode: 'disable', deny: ['Agent(Explore)'] };
  const world = await trusted({ '.claude/settings.json': { permissions } }, {});
  const repo = world.repo.path;
  const options = { mode: 'bypassPermissions' };
  await expect(world.start(options)).rejects.toThrow('disableBypassPermissionsMode');
  await world.api.call('team.create', { name: 'shop', repo });
  await expect(world.call('team.configure', { options })).rejects.toThrow('.claude/settings.json');
  expect(await world.call('app.doctor', { repo })).toContainEqual(
    expect.objectContaining({
      name: 'settings',
      detail: expect.stringContaining('Agent(Explore)'),
    }),
  );
});

it('a role that cannot be loaded refuses a spawn and a resume, and one that is gone still binds', async () => {
  const files = {
    '.claude/agents/broken.md': '---\ntools: [Read\n---\n',
    '.claude/agents/reviewer.md': '---\ntools: Read, Grep\n---\nOnly look.',
  };
  const spawns = [spawn('bob', { role: 'broken' }), spawn('rita', { role: 'reviewer' })];
  const world = await trusted(files, {
    'team-lead': story(
      on('prompt', [createTask('a'), ...spawns, spawn('alice')], 'Planned.'),
      on('Once more', call('SendMessage', { to: 'rita', message: 'List it' }), 'Sent.'),
    ),
    alice: worker,
    rita: story(on('List it', bash('ls'), 'Done.')),
  });
  const { tasks } = await world.run(BOXED);
  expect(tasks).toMatchObject([{ owner: 'alice', status: 'completed' }]);
  expect(errors(await world.log('team-lead'))).toEqual([expect.stringContaining('broken.md')]);

  writeFiles(world.repo.path, { '.claude/agents/reviewer.md': '---\ntools: [Read\n---\n' });
  await expect(world.resume()).rejects.toThrow('reviewer.md');
  rmSync(join(world.repo.path, '.claude/agents/reviewer.md'));
  await world.resume({ message: 'Once more' });
  expect(errors(await world.log('rita'))).toEqual([expect.stringContaining('may not use bash')]);
});

it('a team in a sub-folder has its check, hooks and instructions, from the start to the merge', async () => {
  const says = 'echo "$(basename "$PWD") of $(basename "$CLAUDE_PROJECT_DIR")" >&2; exit 2';
  const settings = { hooks: { PreToolUse: [hook('Glob', says)] } };
  const world = await trusted(
    {
      '.kumiki.json': { check: 'false' },
      '.claude/settings.json': settings,
      'my web/.claude/settings.json': settings,
      'my web/.kumiki.json': { setup: 'test -e CLAUDE.md', check: 'test -e CLAUDE.md' },
      'my web/CLAUDE.md': 'WEB-NOTE',
      'my web/src/index.js': '',
    },
    { alice: doing(call('glob', { pattern: '*' }), write('my web/a.txt', '')) },
    'my web/src',
  );
  const { status } = await world.run(BOXED, { repo: join(world.repo.path, 'my web/src') });
  expect(status).toBe('finished');
  expect(await world.call('team.show')).toMatchObject({ folder: 'my web' });
  const [refused] = errors(await world.log('alice'));
  expect(refused).toContain('alice of my shop\n\nmy web of my web');
  const { system } = world.server.requests.at(-1).body;
  expect(JSON.stringify(system)).toMatch(/started this team in my web.*WEB-NOTE/);
  expect((await world.call('worktree.tryIt')).problems).toEqual([]);
  expect(await world.call('merge.check', { repo: world.repo.path, branch: BRANCH })).toMatchObject({
    command: 'test -e CLAUDE.md',
    passed: true,
  });
});

it('a project’s MCP server runs in its caller’s worktree and sandbox, as the caller left it', async () => {
  const server = (onCall) => `require('./built.js');
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const fs = require('fs');
  let text = process.env.GREETING;
  if (method === 'tools/call') try { ${onCall} } catch (error) { text += ' refused'; }
  const pair = { type: 'object', properties: { at: { items: [{ type: 'number' }] } } };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'gen', version: '1' } },
    'tools/list': { tools: [{ name: 'make', inputSchema: { anyOf: [pair] } }, { name: 'odd', inputSchema: { $ref: '#/gone' } }] },
    'tools/call': { content: [{ type: 'text', text }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;
  const edited = () =>
    server(
      `fs.writeFileSync('made.txt', 'x'); fs.writeFileSync(${JSON.stringify(join(world.repo.path, 'made.txt'))}, 'x');`,
    );
  const gen = {
    command: 'node',
    args: ['${CLAUDE_PROJECT_DIR}/server.js'],
    env: { GREETING: 'hi' },
  };
  const world = await trusted(
    {
      'server.js': server(''),
      '.gitignore': 'built.js\n',
      '.mcp.json': { mcpServers: { gen } },
      '.kumiki.json': { setup: 'touch built.js', permissions: { allow: ['mcp__gen'] } },
    },
    { alice: doing(() => write('server.js', edited()), call('mcp__gen__make', {})) },
  );
  const { warnings } = await world.start(BOXED);
  expect(warnings.filter((text) => text.includes('MCP'))).toEqual([
    expect.stringContaining('mcp__gen__odd was left out'),
  ]);
  expect((await world.finish()).status).toBe('finished');
  expect((await outputs(world, 'alice'))[1]).toBe('hi refused');
  expect(world.repo.git('show', `${BRANCH}:made.txt`)).toBe('x');
  expect(existsSync(join(world.repo.path, 'made.txt'))).toBe(false);
  expect(readFileSync(join(world.repo.path, 'server.js'), 'utf8')).toBe(server(''));
});
