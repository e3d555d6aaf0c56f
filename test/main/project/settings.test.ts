import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { proposeCommands } from '../../../src/main/project/manifests/manifest';
import { readRoles } from '../../../src/main/project/context/roles';
import { scratch } from '../../support/scratch';
import { makeProject, makeTools, writeFiles } from '../../support/tools';

const hook = (command) => ({ TaskCompleted: [{ hooks: [{ type: 'command', command }] }] });
const permissions = (name) => ({
  allow: [`Bash(allow ${name})`],
  ask: [`Bash(ask ${name})`],
  deny: [`Bash(deny ${name})`],
});
const SETTINGS = {
  '.kumiki.json': { setup: 'npm ci', check: 'npm test', permissions: permissions('kumiki') },
  '.claude/settings.json': {
    model: 'opus',
    hooks: hook('lint'),
    permissions: permissions('project'),
  },
  '.claude/settings.local.json': { permissions: permissions('local') },
  '.mcp.json': { mcpServers: { docs: { command: 'node', args: ['my docs.js'], env: { A: '1' } } } },
};
const names = (rules) => rules.map((rule) => /(\w+)\)/.exec(rule)[1]);

describe('trust', () => {
  it('holds back what a repository grants, but never what it restricts or what is the user’s', async () => {
    const { read, trust, home, where } = makeProject(SETTINGS);
    writeFiles(home.root, { 'settings.json': { permissions: permissions('own') } });
    writeFiles(where.claudeHome, {
      'settings.json': { hooks: hook('mine'), permissions: permissions('user') },
    });
    const all = ['own', 'user', 'kumiki', 'project', 'local'];

    const before = await read();
    expect([before.setup, before.check, before.mcpServers]).toEqual([undefined, undefined, {}]);
    expect(before.hooks.TaskCompleted).toEqual([{ type: 'command', command: 'mine' }]);
    expect(Object.values(before.rules).map(names)).toEqual([['own', 'user'], all, all]);
    expect(before.trust.trusted).toBe(false);
    expect(before.trust.items.map(({ kind, text }) => `${kind} ${text}`)).toEqual([
      'setup npm ci',
      'check npm test',
      'allow Bash(allow kumiki)',
      'hook TaskCompleted: lint',
      'allow Bash(allow project)',
      'allow Bash(allow local)',
      'mcp docs (stdio): A=1 node "my docs.js"',
    ]);

    await trust();
    const after = await read();
    expect(after).toMatchObject({ setup: 'npm ci', check: 'npm test', mcpServers: { docs: {} } });
    expect(after.hooks.TaskCompleted.map(({ command }) => command)).toEqual(['mine', 'lint']);
    expect(names(after.rules.allow)).toEqual(all);
  });

  it('is needed again when a command changes, but not for a new deny rule', async () => {
    const { read, trust, repo } = makeProject(SETTINGS);
    await trust();
    writeFiles(repo.path, {
      '.claude/settings.local.json': { permissions: { ...permissions('local'), deny: ['Read'] } },
    });
    expect((await read()).trust.trusted).toBe(true);
    const docs = { ...SETTINGS['.mcp.json'].mcpServers.docs, env: { A: '2' } };
    writeFiles(repo.path, { '.mcp.json': { mcpServers: { docs } } });
    expect((await read()).trust.trusted).toBe(false);
  });

  it('is not needed where there is nothing to trust', async () => {
    const { read } = makeProject({ '.kumiki.json': '\n', '.claude/settings.json': { env: {} } });
    expect((await read()).trust).toMatchObject({ trusted: true, items: [] });
  });
});

describe('a settings file', () => {
  it('reads the same with a BOM and CRLF', async () => {
    const settings = { check: 'npm test -- 組木', permissions: { deny: ['Read(.env)'] } };
    const saved = `\uFEFF${JSON.stringify(settings, null, 2)}\n\n`.replaceAll('\n', '\r\n');
    const [clean, messy] = [settings, saved].map((file) => makeProject({ '.kumiki.json': file }));
    expect(await messy.read()).toEqual(await clean.read());
  });

  it.each([
    ['.kumiki.json', '{"check": "npm test",}', 'not valid JSON'],
    ['.kumiki.json', { chek: 'npm test' }, 'chek'],
    ['.kumiki.json', { hooks: { TaskComplete: [] } }, 'TaskComplete'],
    ['.kumiki.json', { check: ['npm test'] }, 'check: '],
    ['.kumiki.json', { permissions: { denny: [] } }, 'denny'],
    ['.kumiki.json', { hooks: hook(5) }, 'hooks.TaskCompleted.0.hooks.0.command'],
    ['.kumiki.json', Buffer.from('\uFEFF{}', 'utf16le'), 'UTF-8'],
    ['.kumiki.json', Buffer.from('{"permissions": {"deny": ["Read(café)"]}}', 'latin1'), 'UTF-8'],
    ['.kumiki.json', ' '.repeat(1_000_001), 'larger than 1 MB'],
    ['.claude/settings.json', '{"permissions": {"deny": ["Read"]', 'not valid JSON'],
    ['.claude/settings.json', { permissions: { deny: 'Read' } }, 'permissions.deny'],
    [
      '.claude/settings.local.json',
      { permissions: { deny: ['Bash(rm'] } },
      '"Bash(rm" is not a rule',
    ],
  ])(
    'stops the team, named with its fault, when it is malformed (%#)',
    async (name, content, cause) => {
      const { read, repo } = makeProject({ [name]: content });
      const { message } = await read().catch((error) => error);
      expect(message).toContain(join(repo.path, name));
      expect(message).toContain(cause);
    },
  );

  it('draws a warning for a restriction that matches nothing', async () => {
    const deny = ['Write(dist/**)', 'Write(.env)', 'Edit(.env)', 'MultiEdit(*.pem)'];
    const { read } = makeProject({ '.claude/settings.json': { permissions: { deny } } });
    expect((await read()).problems).toEqual([
      'The rule Write(dist/**) protects nothing: use Edit(dist/**).',
      'The rule MultiEdit(*.pem) protects nothing: use Edit(*.pem).',
    ]);
  });

  it('of Claude Code’s keeps working past a hook or an allow rule that Kumiki cannot use', async () => {
    const hooks = { Stop: [{}], TeammateIdle: [{ hooks: [{ type: 'http', url: 'x' }] }] };
    const { read } = makeProject({
      '.claude/settings.json': { hooks, permissions: { allow: ['Bash(ls'], deny: ['Read(.env)'] } },
      '.mcp.json': '{',
    });
    const { problems, rules } = await read();
    expect(rules).toEqual({ allow: [], ask: [], deny: ['Read(.env)'] });
    expect(problems).toEqual([
      expect.stringContaining('"Bash(ls"'),
      expect.stringContaining('.mcp.json'),
      expect.stringContaining('a TeammateIdle hook (of type "http")'),
    ]);
  });
});

it('roles take Claude Code’s model and tool names, and a broken one is reported', async () => {
  const { where } = makeProject({
    '.claude/agents/review/bugs.md':
      '\uFEFF---\r\nname: reviewer\r\ndescription: Use when: code changed\r\nmodel: sonnet\r\ntools: Read, Grep, Bash(git log:*), MultiEdit, mcp__docs\r\n---\r\n\r\nFind bugs.\r\n',
    '.claude/agents/調査.md': '---\ndescription: 調べる\nmodel: inherit\n---\n調査する。',
    '.claude/agents/broken.md': '---\ntools: [Read\n---\n',
    '.claude/agents/README.md': '# Our roles',
  });
  writeFiles(where.claudeHome, {
    'agents/reviewer.md': '---\nname: reviewer\n---\nHidden by the repository’s.',
    'agents/silent.md': '---\nname: silent\nmodel: claude-opus-4-8[1m]\ntools: []\n---\nOnly talk.',
  });
  expect(await readRoles(where)).toMatchObject({
    roles: [
      {
        name: 'reviewer',
        description: 'Use when: code changed',
        prompt: 'Find bugs.',
        model: 'claude-sonnet-5-6',
        tools: ['read', 'grep', 'bash', 'edit', 'mcp__docs'],
      },
      {
        name: 'silent',
        description: '',
        prompt: 'Only talk.',
        model: 'claude-opus-4-8',
        tools: [],
      },
      { name: '調査', description: '調べる', prompt: '調査する。' },
    ],
    problems: [expect.stringContaining('broken.md')],
  });
});

it('a role’s front matter reads the same as people type it, or says what is wrong', async () => {
  const { where } = makeProject({
    '.claude/agents/blank.md': '\n--- \nname:\ndescription: Reads\nmodel: Inherit\n---\nRead.',
    '.claude/agents/open.md': '---\nname: open\ntools: Read\n\nRead.',
    '.claude/agents/pasted.md': '---\nname:\u00a0pasted\ntools:\u00a0Read\n---\nRead.',
    '.claude/agents/twice.md': '---\nname: one\nname: two\n---\nRead.',
    '.claude/agents/wordy.md': `---\ndescription: ${'word '.repeat(10_001)}\n---\n`,
  });
  expect(await readRoles(where)).toMatchObject({
    roles: [
      { name: 'blank', description: 'Reads', prompt: 'Read.' },
      { name: 'pasted', description: '', prompt: 'Read.', tools: ['read'] },
    ],
    problems: [
      expect.stringMatching(/open\.md.*no second ---/),
      expect.stringMatching(/twice\.md.*line 3/),
      expect.stringMatching(/wordy\.md.*longer than/),
    ],
  });
});

it('a role cannot use the tools that it disallows', async () => {
  const { where, seat } = await makeTools({
    files: { '.claude/agents/r.md': '---\nname: r\ndisallowedTools: Write, NotebookEdit\n---\n' },
  });
  const [role] = (await readRoles(where)).roles;
  const { judge } = seat({ only: role.tools, never: role.disallowedTools });
  expect((await judge('write', { file_path: 'a' })).verdict).toBe('deny');
  expect((await judge('edit', { file_path: 'a' })).verdict).toBe('allow');
});

const tested = { 'package.json': { scripts: { test: 'vitest run' } } };

it.each([
  [{ ...tested, 'package-lock.json': '' }, 'npm ci', 'npm test'],
  [{ ...tested, 'pnpm-lock.yaml': '' }, 'pnpm install', 'pnpm test'],
  [{ ...tested, 'bun.lock': '' }, 'bun install', 'bun run test'],
  [{ 'package.json': { packageManager: 'yarn@4.1.0' } }, 'yarn install', undefined],
  [tested, 'npm install --no-package-lock', 'npm test'],
  [
    { 'package.json': { scripts: { '//': ['A note'], test: 'jest' } } },
    'npm install --no-package-lock',
    'npm test',
  ],
  [{ Makefile: 'test := yes\ncheck:\n' }, undefined, 'make check'],
  [
    { 'package.json': { scripts: { test: 'echo "Error: no test specified"' } } },
    'npm install --no-package-lock',
    undefined,
  ],
  [{ 'package.json': {}, 'Cargo.toml': '' }, 'cargo fetch', 'cargo test'],
  [{ 'go.mod': '' }, 'go mod download', 'go test ./...'],
  [{ 'pyproject.toml': '', 'uv.lock': '' }, 'uv sync', 'uv run pytest'],
  [{ 'pyproject.toml': '', 'poetry.lock': '' }, 'poetry install', 'poetry run pytest'],
  [
    { 'requirements.txt': '' },
    expect.stringContaining('-r requirements.txt'),
    '.venv/bin/python -m pytest',
  ],
  [{ 'package.json': '{', Makefile: 'all:\ncheck: all\n' }, undefined, 'make check'],
])('the manifest %j proposes its commands', async (files, setup, check) => {
  const folder = scratch();
  writeFiles(folder, files);
  expect(await proposeCommands(folder)).toEqual({ setup, check });
});
