import { describe, expect, it, onTestFinished } from 'vitest';
import { settingsSchema } from '../../../src/shared/project/settings';
import { KEY } from '../../support/agent';
import { openConnection } from '../../support/connection';
import { startScriptedServer } from '../../support/model';
import { makeProject, writeFiles } from '../../support/tools';

const FIX_STORE = 'Fix the store first.';

async function appOn({ files = {}, server: options = {}, env = {} } = {}) {
  const project = makeProject(files);
  const server = await startScriptedServer({ script: 'Hello.', key: KEY, ...options });
  onTestFinished(() => server.close());
  const { call, close } = openConnection({
    ...project.env,
    ANTHROPIC_BASE_URL: server.url,
    ...env,
  });
  onTestFinished(close);
  const failures = async () => (await call('app.doctor', {})).filter(({ ok }) => !ok);
  return { ...project, call, server, failures };
}

describe('the doctor', () => {
  it('checks git, the key, the model, the sandbox and the store, for free', async () => {
    const { call, server } = await appOn();
    const findings = await call('app.doctor', {});
    expect(findings.map(({ name, ok }) => [name, ok])).toEqual(
      ['git', 'key', 'model', 'sandbox', 'store', 'claude-code', 'codex', 'gemini', 'opencode'].map(
        (name) => [name, true],
      ),
    );
    expect(server.requests).toEqual([]);
  });

  it('tries the model where the server has no list of models', async () => {
    const { failures, server } = await appOn({ server: { modelsRoute: false } });
    expect(await failures()).toEqual([]);
    expect(server.requests).toHaveLength(1);
  });

  it.each([
    ['no key', { ANTHROPIC_API_KEY: '' }, 'ANTHROPIC_API_KEY'],
    ['a wrong key', { ANTHROPIC_API_KEY: 'sk-ant-another-made-up-key' }, 'key'],
  ])('gives the fix for %s', async (_case, env, fix) => {
    const { failures } = await appOn({ env });
    const found = await failures();
    expect(found).toMatchObject([
      { name: 'key', fix: expect.stringContaining(fix) },
      { name: 'model' },
    ]);
    expect(JSON.stringify(found)).not.toContain('made-up');
  });

  it('names damaged settings, and a sandbox that is off', async () => {
    const { failures, home } = await appOn();
    writeFiles(home.root, { 'settings.json': '{' });
    // They may name a gateway, so the key is sent nowhere.
    expect(await failures()).toEqual([
      { name: 'key', ok: false, detail: expect.stringContaining('not tried'), fix: FIX_STORE },
      { name: 'model', ok: false, detail: expect.stringContaining('not tried'), fix: FIX_STORE },
      {
        name: 'store',
        ok: false,
        detail: expect.stringContaining(home.settingsFile),
        fix: 'Repair or remove it.',
      },
    ]);
    writeFiles(home.root, { 'settings.json': { sandbox: false } });
    expect(await failures()).toMatchObject([
      { name: 'sandbox', fix: expect.stringContaining('Settings') },
    ]);
  });
});

it('tells where the key comes from, and never the key', async () => {
  const { call, home } = await appOn();
  await call('runtime.setKey', { key: { source: 'memory', apiKey: KEY } });
  const info = await call('app.info', {});
  expect(info).toMatchObject({ key: 'memory', home: home.root, sandbox: { available: true } });
  expect(JSON.stringify(info)).not.toContain(KEY);
});

it('stores settings, refuses a bad rule, and prices models by them', async () => {
  const { call } = await appOn({ server: { models: ['local'] } });
  const priced = async () =>
    (await call('models.list', {})).find(({ id }) => id === 'local').priced;
  expect(await priced()).toBe(false);
  const price = { input: 1, output: 2, cacheRead: 0, cacheWrite: 1 };
  const settings = settingsSchema.parse({ prices: { local: price } });
  await call('settings.write', { settings });
  expect(await priced()).toBe(true);

  const bad = settingsSchema.parse({ permissions: { deny: ['rm -rf'] } });
  await expect(call('settings.write', { settings: bad })).rejects.toThrow('"rm -rf" is not a rule');
  expect(await call('settings.read', {})).toEqual(settings);
});

it('inspects a repository, and trusts only what was shown', async () => {
  const { call, repo } = await appOn({
    files: {
      '.kumiki.json': { check: 'make' },
      'go.mod': '',
      '.claude/agents/qa.md': '---\ndescription: Tests\n---\nTest.',
    },
  });
  repo.write({ 'new file': '' });
  const inspect = () => call('repo.inspect', { repo: repo.path });
  const shown = await inspect();
  expect(shown).toMatchObject({
    root: repo.path,
    branch: 'main',
    branches: ['main'],
    uncommitted: 1,
    configured: { check: 'make' },
    proposed: { setup: 'go mod download', check: 'go test ./...' },
    roles: [{ name: 'qa', description: 'Tests' }],
    trust: { trusted: false },
  });

  writeFiles(repo.path, { '.kumiki.json': { check: 'make all' } });
  const trust = ({ trust: { digest } }) => call('repo.trust', { repo: repo.path, digest });
  await expect(trust(shown)).rejects.toThrow('changed after you saw them');
  await trust(await inspect());
  expect((await inspect()).trust.trusted).toBe(true);
});
