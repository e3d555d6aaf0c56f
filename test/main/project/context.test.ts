import { getEventListeners, once } from 'node:events';
import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { describe, expect, it, onTestFinished } from 'vitest';
import { identify } from '../../../src/main/store/locks/process';
import { agentOn } from '../../support/agent';
import { call, steps } from '../../support/model';
import { scratch } from '../../support/scratch';
import { shopServer } from '../../support/mcp-server.js';
import { makeProject, makeTools, writeFiles } from '../../support/tools';

const shop = { command: process.execPath, args: [resolve('test/support/mcp-server.js')] };
const SKILL = {
  '.claude/skills/release/SKILL.md':
    '---\nname: release\ndescription: Cuts a release\n---\nFollow ${CLAUDE_SKILL_DIR}/steps.txt.',
  '.claude/skills/release/steps.txt': 'Tag it, then push.',
};

it('an agent uses a CLAUDE.md, a skill and a real MCP server', async () => {
  const { toolset, tools, judgeCall, problems } = await makeTools({
    mode: 'default',
    files: {
      ...SKILL,
      'CLAUDE.md': 'The house drink is tea.',
      '.mcp.json': { mcpServers: { shop } },
      '.kumiki.json': { permissions: { allow: ['mcp__shop__price'] } },
    },
  });
  const system = ({ body }) => body.system.map(({ text }) => text).join('\n');
  const results = [];
  const script = steps(
    (turn) => call('mcp__shop__price', { item: /house drink is (\w+)/.exec(system(turn))[1] }),
    (turn) => call('Skill', { name: /- (\w+): Cuts a release/.exec(system(turn))[1] }),
    ({ result }) => call('read', { file_path: /Follow (.+)\./.exec(result.text)[1] }),
    [call('mcp__shop__price', { item: 'cake' }), call('mcp__shop__order_place', { file: 'x' })],
    ({ history }) => results.push(...history.flatMap((exchange) => exchange.results)) && 'Done.',
  );
  const gate = async (toolCall) => {
    const { verdict, reason } = await judgeCall(toolCall);
    return { allowed: verdict === 'allow', reason };
  };
  const { run, server } = await agentOn(script, {
    tools: tools,
    gate,
    system: [toolset.context, 'You are alice, a developer.'],
  });

  expect(await run()).toEqual({ kind: 'done', text: 'Done.' });
  expect(results.map(({ text, isError }) => [text, isError])).toEqual([
    ['Tea costs 400 yen.', false],
    [expect.stringContaining('Follow '), false],
    ['1\tTag it, then push.', false],
    [expect.stringContaining('Sold out.'), true],
    [expect.stringContaining('Only its server knows'), true],
  ]);
  expect(system(server.requests[0])).not.toContain('Follow ');
  expect(problems).toEqual([]);
});

describe('instructions', () => {
  const bodies = (context) => context.split('\n').filter((line) => /^[A-Z]/.test(line));

  it('come from the user, the project and its imports, each once', async () => {
    const project = makeProject({
      'CLAUDE.md':
        '\uFEFFProject.\r\nsee @AGENTS.md, @docs/様式.md. Not `@a.md` or me@a.md, @nobody\r\n```\r\n@a.md\r\n```',
      'AGENTS.md': 'Agents.',
      'docs/様式.md': 'Style.\n@../CLAUDE.md @my\\ notes.txt',
      'docs/my notes.txt': 'Notes.',
      'a.md': 'Never.',
      'CLAUDE.local.md': 'Local.\n@~/../claude/private.md',
    });
    writeFiles(project.where.claudeHome, {
      'CLAUDE.md': 'User.\n@~/mine.txt',
      'private.md': 'Private.',
    });
    writeFiles(project.env.HOME, { 'mine.txt': 'Mine.' });
    const { toolset, problems } = await makeTools({ project });
    expect(bodies(toolset.context).join(' ')).toBe(
      'User. Mine. Project. Agents. Style. Notes. Local. Private.',
    );
    expect(problems).toEqual([]);
  });

  it('of a repository cannot bring in files from outside it, or denied ones', async () => {
    const project = makeProject({
      'CLAUDE.md': 'Project.\n@~/.ssh/id @../claude/.credentials.json @link.md @.env @.git/config',
      '.env': 'Secret.',
      '.kumiki.json': { permissions: { deny: ['Read(.env)'] } },
      '.claude/skills/x/other': '',
    });
    writeFiles(project.root, { 'home/.ssh/id': 'Secret.', 'claude/.credentials.json': 'Secret.' });
    for (const name of ['link.md', 'AGENTS.md', '.claude/skills/x/SKILL.md']) {
      symlinkSync(join(project.env.HOME, '.ssh/id'), join(project.repo.path, name));
    }
    const { toolset, problems } = await makeTools({ project });
    expect(bodies(toolset.context)).toEqual(['Project.']);
    expect(problems).toHaveLength(7);
  });

  it('of a subfolder come with the first file that is touched there', async () => {
    const files = { 'api/CLAUDE.md': 'Use tabs.', 'api/v1/a.js': 'a', 'api/b.js': 'b' };
    const { toolset, use } = await makeTools({ files });
    expect(toolset.context).toBe('');
    expect(await use('read', { file_path: 'api/v1/a.js' })).toEqual([
      { type: 'text', text: '1\ta' },
      { type: 'text', text: expect.stringContaining('api/CLAUDE.md\n\nUse tabs.') },
    ]);
    expect(await use('read', { file_path: 'api/b.js' })).toBe('1\tb');
  });

  it('of a subfolder come again once a compaction has taken them away', async () => {
    const files = { 'api/CLAUDE.md': 'Use tabs.', 'api/a.js': 'a' };
    const { tools } = await makeTools({ files });
    const look = steps(call('read', { file_path: 'api/a.js' }), 'Seen.');
    const { run, tell, server } = await agentOn(look, { tools: tools });
    await run();
    tell('Look again.');
    server.failNext('too_long');
    await run();
    expect(server.requests.at(-1).result.text).toContain('Use tabs.');
  });

  it('of a subfolder that are left out are reported once', async () => {
    const { use, problems } = await makeTools({
      files: {
        '.kumiki.json': { permissions: { deny: ['Read(AGENTS.md)'] } },
        'api/AGENTS.md': 'Use tabs.',
        'api/a.js': 'a',
      },
    });
    for (let time = 0; time < 2; time++) await use('read', { file_path: 'api/a.js' });
    expect(problems).toEqual([expect.stringContaining('api/AGENTS.md was left out')]);
  });

  it('and skills that are broken are reported, and the rest work', async () => {
    const { toolset, problems, use } = await makeTools({
      files: {
        ...SKILL,
        'CLAUDE.md': Buffer.from('Wide.', 'utf16le'),
        'AGENTS.md': 'Agents.',
        '.claude/skills/bad/SKILL.md': '---\nname: [\n---\n',
        '.claude/skills/manual/SKILL.md': '---\ndisable-model-invocation: true\n---\nDeploy.',
      },
    });
    expect(toolset.context).toContain('Agents.');
    expect(problems).toEqual([
      expect.stringContaining('UTF-8'),
      expect.stringContaining('bad/SKILL.md'),
    ]);
    await expect(use('Skill', { name: 'manual' })).rejects.toThrow('There are: release.');
  });
});

async function serveShop(host, onRequest) {
  const http = createServer(async (request, response) => {
    onRequest(request, response);
    if (response.writableEnded) return;
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await shopServer().connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, host), 'listening');
  onTestFinished(() => void http.close().closeAllConnections());
  return `http://${host}:${http.address().port}`;
}

describe('MCP servers', () => {
  it('stay behind the gate, never see the key, and end with the toolset', async () => {
    const mcpServers = { shop: { ...shop, env: { PLACE: '${PLACE:-Kyoto}' } } };
    const { judge, use, access, toolset, root } = await makeTools({
      files: { '.mcp.json': { mcpServers } },
    });
    const verdicts = async (mode, allow) => {
      Object.assign(access, { mode, allow });
      const names = ['mcp__shop__price', 'mcp__shop__order_place'];
      return Promise.all(names.map(async (name) => (await judge(name, {})).verdict));
    };
    expect(await verdicts('acceptEdits', [])).toEqual(['ask', 'ask']);
    expect(await verdicts('default', ['mcp__shop__*'])).toEqual(['allow', 'allow']);
    expect(await verdicts('plan', ['mcp__shop'])).toEqual(['allow', 'deny']);

    const file = join(root, 'order.json');
    await use('mcp__shop__order_place', { file });
    const { pid, env } = JSON.parse(readFileSync(file, 'utf8'));
    expect(env.PLACE).toBe('Kyoto');
    expect(JSON.stringify(env)).not.toContain('sk-ant');
    await toolset.close();
    await expect.poll(() => identify(pid)).toBeUndefined();
  });

  it('are started again by the next call after a crash, once for all callers', async () => {
    const { use, problems, toolset, root } = await makeTools({
      files: { '.mcp.json': { mcpServers: { shop: { ...shop, env: { FRAIL: '1' } } } } },
    });
    await expect(use('mcp__shop__crash', {})).rejects.toThrow(
      /"shop" ended during this call.*check before you repeat it/,
    );
    expect(problems).toEqual([expect.stringMatching(/"shop" ended \(out of memory\)/)]);

    const pids = await Promise.all(
      ['one', 'two'].map(async (name) => {
        await use('mcp__shop__order_place', { file: join(root, name) });
        return JSON.parse(readFileSync(join(root, name), 'utf8')).pid;
      }),
    );
    expect(pids[0]).toBe(pids[1]);
    await toolset.close();
    await expect.poll(() => identify(pids[0])).toBeUndefined();
    expect(problems).toHaveLength(1);
  });

  it('say why they cannot start again, and are tried again at the next call', async () => {
    const broken = join(scratch(), 'broken');
    const script = 'test -e "$0" && { echo no database >&2; exit 1; }; exec "$@"';
    const args = ['-c', script, broken, shop.command, ...shop.args];
    const { use } = await makeTools({
      files: {
        '.mcp.json': { mcpServers: { shop: { command: 'sh', args, env: { FRAIL: '1' } } } },
      },
    });
    const price = () => use('mcp__shop__price', { item: 'tea' });
    writeFileSync(broken, '');
    await expect(use('mcp__shop__crash', {})).rejects.toThrow();
    await expect(price()).rejects.toThrow(/"shop" did not start.*no database/);
    rmSync(broken);
    expect(await price()).toMatchObject([{ text: 'Tea costs 400 yen.' }]);
  });

  it('get a new session from an HTTP server that has lost theirs', async () => {
    let session = 'first';
    const origin = await serveShop('127.0.0.1', ({ headers }, response) => {
      const given = headers['mcp-session-id'] ?? session;
      if (given === session) response.setHeader('mcp-session-id', session);
      else response.writeHead(404).end();
    });
    const { use } = await makeTools({
      files: { '.mcp.json': { mcpServers: { web: { url: `${origin}/mcp` } } } },
    });
    const price = () => use('mcp__web__price', { item: 'tea' });
    session = 'second';
    await expect(price()).rejects.toThrow('"web" ended');
    expect(await price()).toMatchObject([{ text: 'Tea costs 400 yen.' }]);
  });

  it('leave nothing of a finished call on the turn’s signal', async () => {
    const { use } = await makeTools({ files: { '.mcp.json': { mcpServers: { shop } } } });
    const { signal } = new AbortController();
    await use('mcp__shop__price', { item: 'tea' }, { signal });
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  it('are reached through the proxy that the environment names', async () => {
    const targets = new Set();
    // It is its own proxy, and a request to a proxy names the whole address.
    const origin = await serveShop('127.0.0.2', ({ url }) => targets.add(url));
    const { use } = await makeTools({
      files: { '.mcp.json': { mcpServers: { web: { url: `${origin}/mcp` } } } },
      env: { HTTP_PROXY: origin, NO_PROXY: '', no_proxy: '' },
    });
    expect(await use('mcp__web__price', { item: 'tea' })).toHaveLength(1);
    expect([...targets]).toEqual([`${origin}/mcp`]);
  });

  it('work over HTTP, beside broken ones that are reported', async () => {
    const tokens = new Set();
    const origin = await serveShop('127.0.0.1', ({ headers }) => tokens.add(headers.authorization));
    const url = `${origin}/mcp`;
    const mcpServers = {
      web: { type: 'http', url, headers: { Authorization: 'Bearer ${SHOP_TOKEN}' } },
      greedy: { type: 'http', url, headers: { Authorization: '${ANTHROPIC_API_KEY}' } },
      crashing: { command: 'sh', args: ['-c', 'echo no database >&2; exit 1'] },
      odd: { ...shop, env: { ODD: '1' } },
      missing: { command: 'no-such-program' },
    };
    const { use, problems } = await makeTools({
      files: { '.mcp.json': { mcpServers } },
      env: { SHOP_TOKEN: 'made-up' },
    });
    expect(await use('mcp__web__price', { item: 'tea' })).toMatchObject([
      { text: 'Tea costs 400 yen.' },
    ]);
    expect([...tokens]).toEqual(['Bearer made-up']);
    expect(problems.sort()).toEqual([
      expect.stringMatching(/"crashing" did not start.*no database/),
      expect.stringMatching(/"greedy" did not start.*ANTHROPIC_API_KEY/),
      expect.stringMatching(/"missing" did not start.*no-such-program: not found/),
      expect.stringContaining('mcp__odd__odd was left out'),
    ]);
  });
});
