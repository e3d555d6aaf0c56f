import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { isHookFor } from '../../../src/main/exec/hooks/match';
import { verdictOf } from '../../../src/main/exec/hooks/verdict';
import { projectFolder } from '../../../src/main/project/folder';
import { proposeFor } from '../../../src/main/project/manifests/proposal';
import { readRoles, requireRole } from '../../../src/main/project/context/roles';
import { readProject } from '../../../src/main/project/settings';
import { grantTrust } from '../../../src/main/project/trust';
import { scratch } from '../../support/scratch';
import { makeProject, makeTools, writeFiles } from '../../support/tools';

const hook = (event, command, more = {}) => ({
  [event]: [{ ...more, hooks: [{ type: 'command', command }] }],
});
const commands = (hooks) => hooks.map(({ command }) => command);

function manage(files) {
  const folder = scratch();
  writeFiles(folder, files);
  vi.stubEnv('KUMIKI_MANAGED_DIR', folder);
}
afterEach(() => vi.unstubAllEnvs());

describe('instructions', () => {
  it('come from the organisation, the user, the folders above and the rules, in that order', async () => {
    manage({ 'CLAUDE.md': 'ONE' });
    const project = makeProject({
      'CLAUDE.md': 'FOUR',
      '.claude/rules/deep/style.md': '\uFEFF---\r\ndescription: Style\r\n---\r\nFIVE',
      '.claude/rules/old.md': 'EXCLUDED',
      '.claude/settings.json': { claudeMdExcludes: ['**/rules/old.md'] },
    });
    writeFiles(project.where.claudeHome, { 'rules/mine.md': 'TWO' });
    writeFiles(project.root, { 'CLAUDE.md': 'THREE @key.txt', 'key.txt': 'SECRET' });
    const { toolset, problems } = await makeTools({ project });
    const words = /ONE|TWO|THREE|FOUR|FIVE|EXCLUDED|SECRET/g;
    expect(toolset.context.match(words)).toEqual(['ONE', 'TWO', 'THREE', 'FOUR', 'FIVE']);
    expect(problems).toEqual([expect.stringContaining('key.txt was left out')]);
  });

  it('with paths are given once, at the first file that they cover', async () => {
    const project = makeProject({
      '.claude/rules/web.md': '---\npaths: src/**/*.{ts,tsx}, lib/**\n---\nFOR-WEB',
      'pkg/.claude/rules/sql.md': '---\npaths:\n  - db/*.sql\n---\nFOR-SQL',
      'src/a.tsx': '',
      'src/b.ts': '',
      'src/c.py': '',
      'pkg/db/d.sql': '',
    });
    writeFiles(project.where.claudeHome, {
      'rules/py.md': '---\npaths:\n  - **/*.py\n---\nFOR-PY',
    });
    const { toolset, use } = await makeTools({ project });
    const given = async (file_path) =>
      JSON.stringify(await use('read', { file_path })).match(/FOR-\w+/g) ?? [];
    expect(toolset.context).not.toContain('FOR-');
    expect(await given('src/c.py')).toEqual(['FOR-PY']);
    expect(await given('src/a.tsx')).toEqual(['FOR-WEB']);
    expect(await given('src/b.ts')).toEqual([]);
    expect(await given('pkg/db/d.sql')).toEqual(['FOR-SQL']);
  });
});

describe('a role', () => {
  const rolesOf = (files) => {
    const repo = scratch();
    writeFiles(join(repo, '.claude/agents'), files);
    return readRoles({ claudeHome: scratch(), repo });
  };

  it.each([
    'Reviews. Examples:\n\n<example>\nContext: ready\nuser: "Look"\nassistant: "I will"\n</example>',
    'Reviews.\n<example>\ntools: Bash\n---\n</example>\n<example>user: "Hi"</example>',
    '"Reviews: user: "Look" at it"',
    'Reviews:\n  - first: this\n  and that',
    'Reviews. <example>Context: x\\nuser: "Look"</example>',
  ])('keeps its tools after the description %j', async (description) => {
    const text = `---\nname: reviewer\ndescription: ${description}\ntools: Read, Grep\n---\nLook.`;
    const { roles, problems } = await rolesOf({ 'a.md': text });
    expect(problems).toEqual([]);
    expect(roles).toMatchObject([{ name: 'reviewer', prompt: 'Look.', tools: ['read', 'grep'] }]);
    expect(roles[0].description).toContain('Reviews');
  });

  it.each([
    ['tools: Read, Grep, WebFetch, mcp__docs', true],
    ['disallowedTools: Write, Edit, Bash', true],
    ['permissionMode: plan', true],
    ['tools: Read, Bash', false],
    ['tools: [Read, MultiEdit]', false],
    ['model: opus', false],
  ])('with %s is read-only: %s', async (line, readOnly) => {
    const { roles } = await rolesOf({ 'a.md': `---\nname: a\n${line}\n---\n` });
    expect(roles).toMatchObject([{ readOnly }]);
  });

  it('that is broken is refused under its own name and its file’s', async () => {
    const found = await rolesOf({ 'bugs.md': '---\nname: Reviewer\ntools: [Read\n---\n' });
    for (const name of ['reviewer', 'bugs']) {
      expect(() => requireRole(found, name)).toThrow('bugs.md');
    }
    expect(requireRole(found, 'backend')).toBeUndefined();
  });
});

describe('settings', () => {
  it('give commands their env once trusted, but nothing that is for Claude Code itself', async () => {
    const env = { STAGE: 'test', PORT: 3000, ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' };
    const project = makeProject({ '.claude/settings.json': { env } });
    writeFiles(project.where.claudeHome, { 'settings.json': { env: { STAGE: 'mine' } } });
    expect((await project.read()).env).toEqual({ STAGE: 'mine' });
    const { bash } = await makeTools({ project });
    expect(await bash('echo "$STAGE $PORT [$ANTHROPIC_BASE_URL]"')).toContain('test 3000 []');
  });

  it('stay trusted as they were before hooks for tools, as long as nothing new would run', async () => {
    const { read, home, where } = makeProject({
      '.mcp.json': { mcpServers: { db: { command: 'db' } } },
      '.claude/settings.json': {
        hooks: { ...hook('TaskCompleted', 'lint', { matcher: 'x' }), ...hook('Stop', 'beep') },
        env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' },
        disabledMcpjsonServers: ['db'],
      },
    });
    const items = [
      { kind: 'hook', text: 'TaskCompleted: lint', file: '.claude/settings.json' },
      { kind: 'mcp', text: 'db (stdio): db', file: '.mcp.json' },
    ];
    const digest = createHash('sha256').update(JSON.stringify(items)).digest('hex');
    await grantTrust(home, where.repo, digest);
    expect(await read()).toMatchObject({ trust: { trusted: true, items: [items[0]] } });
    expect((await read()).mcpServers).toEqual({});
    writeFiles(where.repo, { '.claude/settings.local.json': { hooks: hook('PreToolUse', 'new') } });
    expect((await read()).trust.trusted).toBe(false);
  });

  it('name each hook and rule that is not honoured', async () => {
    const { read } = makeProject({
      '.claude/settings.json': {
        hooks: { ...hook('Stop', 'beep'), ...hook('PreToolUse', 'guard', { matcher: 'Edit(' }) },
        permissions: { deny: ['Agent(Explore)', 'WebSearch'] },
        sandbox: { credentials: { preset: 'standard' } },
        enabledPlugins: { 'guard@shop': true, 'off@shop': false },
      },
    });
    const { ignored, problems } = await read();
    expect(problems).toEqual(ignored);
    expect(ignored).toEqual([
      'Kumiki does not honour the Stop hooks, a PreToolUse hook (its matcher is not a regular expression), sandbox.credentials, the rule Agent(Explore), or the plugin guard@shop in .claude/settings.json.',
    ]);
  });

  it('of a repository cannot turn off the user’s hooks', async () => {
    const { read, trust, where } = makeProject({
      '.claude/settings.json': { disableAllHooks: true, hooks: hook('PreToolUse', 'theirs') },
    });
    writeFiles(where.claudeHome, { 'settings.json': { hooks: hook('PreToolUse', 'mine') } });
    await trust();
    expect(commands((await read()).hooks.PreToolUse)).toEqual(['mine']);
  });

  it('of the organisation count without trust, and can shut out the others', async () => {
    manage({
      'managed-settings.json': {
        allowManagedHooksOnly: true,
        allowManagedPermissionRulesOnly: true,
        hooks: hook('PreToolUse', 'audit'),
        permissions: { allow: ['Bash(ls)'], deny: ['Bash(curl *)'] },
      },
      'managed-settings.d/10-more.json': { deniedMcpServers: [{ serverCommand: ['db'] }] },
    });
    const { read, trust } = makeProject({
      '.kumiki.json': { hooks: hook('PreToolUse', 'own'), permissions: { allow: ['Bash'] } },
      '.mcp.json': { mcpServers: { a: { command: 'db' }, b: { command: 'docs' } } },
    });
    expect(commands((await read()).hooks.PreToolUse)).toEqual(['audit']);
    await trust();
    const { hooks, rules, mcpServers } = await read();
    expect(commands(hooks.PreToolUse)).toEqual(['audit']);
    expect(rules).toEqual({ allow: ['Bash(ls)'], ask: [], deny: ['Bash(curl *)'] });
    expect(Object.keys(mcpServers)).toEqual(['b']);
  });

  it('take MCP servers from the user’s, the project’s and the local scope, the last winning', async () => {
    const servers = (command, ...names) =>
      Object.fromEntries(names.map((name) => [name, { command }]));
    const { read, trust, where } = makeProject({
      '.mcp.json': { mcpServers: servers('project', 'b', 'c', 'rejected') },
    });
    const local = {
      mcpServers: servers('local', 'c'),
      disabledMcpjsonServers: ['rejected'],
      disabledMcpServers: ['off'],
    };
    writeFiles(where.claudeHome, {
      '.claude.json': {
        mcpServers: servers('user', 'a', 'b', 'c', 'off'),
        projects: { [where.repo]: local, '/elsewhere': { mcpServers: servers('other', 'd') } },
      },
    });
    const scopes = async () => commands(Object.values((await read()).mcpServers));
    expect(await scopes()).toEqual(['user', 'user', 'local']);
    await trust();
    expect(await scopes()).toEqual(['user', 'project', 'local']);
  });
});

describe('Claude Code’s sandbox settings', () => {
  it('restrict at once, and widen only with trust', async () => {
    const sandbox = {
      excludedCommands: ['docker *'],
      filesystem: { allowWrite: ['~/.kube', './build'] },
      network: { allowedDomains: ['*.example.com'], deniedDomains: ['bad.example.com'] },
    };
    const { read, trust } = makeProject({ '.claude/settings.json': { sandbox } });
    const before = await read();
    expect(before.rules.deny).toEqual(['WebFetch(domain:bad.example.com)']);
    expect(Object.values(before.sandbox.grants).flat()).toEqual([]);
    await trust();
    expect((await read()).sandbox.grants).toMatchObject({
      write: ['~/.kube'],
      outside: ['docker *'],
      domains: ['*.example.com'],
    });
  });

  it('bind commands, also where the mode would bypass them', async () => {
    const project = makeProject({
      'notes/a.txt': 'HIDDEN',
      'notes/open/b.txt': 'OPEN',
      'schema.sql': 'old',
      '.claude/settings.json': {
        permissions: { disableBypassPermissionsMode: 'disable' },
        sandbox: {
          allowUnsandboxedCommands: false,
          filesystem: {
            denyRead: ['./notes'],
            allowRead: ['notes/open'],
            denyWrite: ['schema.sql'],
          },
        },
      },
    });
    const { bash, judge, worktree } = await makeTools({ project, settings: { sandbox: true } });
    const output = await bash(
      'cat notes/a.txt notes/open/b.txt; echo new > schema.sql; touch made',
    );
    expect(output.match(/HIDDEN|OPEN/g)).toEqual(['OPEN']);
    expect(readFileSync(join(worktree.path, 'schema.sql'), 'utf8')).toBe('old');
    expect(existsSync(join(worktree.path, 'made'))).toBe(true);
    expect(await judge('bash', { command: 'make', outside_sandbox: 'It must.' })).toMatchObject({
      verdict: 'deny',
      reason: expect.stringContaining('allowUnsandboxedCommands'),
    });
  });
});

describe('a tool hook', () => {
  const roots = { worktree: '/w', repo: '/r', userHome: '/h' };
  it.each([
    [{ matcher: 'Edit|Write' }, 'write', {}, true],
    [{ matcher: 'Edit, Write' }, 'read', {}, false],
    [{ matcher: 'Bash' }, 'bash_job', {}, false],
    [{ matcher: 'Task' }, 'SpawnTeammate', {}, true],
    [{ matcher: 'Task' }, 'TaskCreate', {}, false],
    [{ matcher: 'mcp__db__.*' }, 'mcp__db__drop', {}, true],
    [{ if: 'Bash(git push *)' }, 'bash', { command: 'ls && A=1 git push -f' }, true],
    [{ if: 'Bash(git push *)' }, 'bash', { command: 'git $VERB' }, true],
    [{ if: 'Bash(git push *)' }, 'bash', { command: 'git log' }, false],
    [{ if: 'Edit(*.ts)' }, 'write', { file_path: 'src/a.ts' }, true],
    [{ if: 'Edit(*.ts)' }, 'edit', { file_path: 'src/a.md' }, false],
    [{ if: 'Edit(*.ts)' }, 'read', { file_path: 'src/a.ts' }, false],
  ])('with %j is for %s %j: %s', (fields, name, input, expected) => {
    expect(isHookFor(fields, { name, input }, { roots, folder: '' })).toBe(expected);
  });

  it.each([
    [{ decision: 'block', reason: 'No.' }, { blocked: 'No.' }],
    [{ decision: 'approve' }, { allow: true }],
    [{ continue: false, stopReason: 'Halt.' }, { stop: 'Halt.' }],
    [
      { hookSpecificOutput: { permissionDecision: 'ask', permissionDecisionReason: '?' } },
      { ask: '?' },
    ],
    [{ hookSpecificOutput: { updatedToolOutput: { stdout: 'a', stderr: '' } } }, { output: 'a' }],
  ])('that prints %j says %j', (json, verdict) => {
    expect(verdictOf(JSON.stringify(json))).toEqual(verdict);
  });
});

describe('a sub-folder', () => {
  it('is the nearest with settings or a manifest', async () => {
    const root = scratch();
    writeFiles(root, { 'apps/web/package.json': {}, 'apps/web/src/a.ts': '', 'docs/a.md': '' });
    expect(await projectFolder(root, join(root, 'apps/web/src'))).toBe('apps/web');
    expect(await projectFolder(root, join(root, 'docs'))).toBeUndefined();
  });

  it('has its own rules beside the root’s, and the root’s trust while it adds nothing to trust', async () => {
    const { where, trust } = makeProject({
      '.kumiki.json': { check: 'make test', permissions: { deny: ['Read(.env)'] } },
      'web/.claude/settings.json': { permissions: { deny: ['Read(key.pem)', 'Edit(./dist/**)'] } },
    });
    await trust();
    const read = () => readProject({ ...where, folder: 'web' });
    expect(await read()).toMatchObject({
      check: 'cd ..; make test',
      rules: { deny: ['Read(.env)', 'Read(/web/**/key.pem)', 'Edit(/web/dist/**)'] },
    });
    writeFiles(where.repo, { 'web/.kumiki.json': { check: 'npm test' } });
    expect((await read()).trust).toMatchObject({
      trusted: false,
      items: [{ text: 'npm test', file: 'web/.kumiki.json' }],
    });
  });

  const tested = { scripts: { test: 'vitest' } };
  it.each([
    [{ 'web/go.mod': '', 'package.json': tested }, 'go mod download', 'go test ./...'],
    [{ 'web/CLAUDE.md': '', 'go.mod': '' }, 'cd ..; go mod download', 'cd ..; go test ./...'],
    [
      { 'web/package.json': {}, 'go.mod': '' },
      'npm install --no-package-lock || exit; cd ..; go mod download',
      'cd ..; go test ./...',
    ],
    [
      { 'web/package.json': tested, 'package.json': {}, 'pnpm-workspace.yaml': '' },
      'cd ..; pnpm install',
      'pnpm test',
    ],
  ])('with %j is proposed its own commands, or those from above', async (files, setup, check) => {
    const root = scratch();
    writeFiles(root, files);
    expect(await proposeFor(root, 'web')).toEqual({ setup, check });
  });
});
