import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { DomainAccess } from '../../../src/main/exec/sandbox/network/domains';
import { Home } from '../../../src/main/store/home';
import { scratch } from '../../support/scratch';
import { makeProject, makeTools, TASK_BRANCH, writeFiles } from '../../support/tools';

const TEAM_BRANCH = 'kumiki/shop/main';

async function sandboxed(options = {}) {
  const made = await makeTools({ settings: { sandbox: true }, mode: 'acceptEdits', ...options });
  expect(made.sandbox.status).toEqual({ available: true });
  return made;
}

async function loopbackServer() {
  const server = createServer((_request, response) => response.end(`visit ${++visits.count}`));
  const visits = { count: 0 };
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { visits, port: server.address().port };
}

/** An npm registry with one package. Clients go to its address through the proxy. */
async function serveRegistry() {
  const folder = scratch();
  const manifest = { name: 'tea', version: '1.0.0' };
  writeFiles(folder, {
    'package/package.json': manifest,
    'package/index.js': 'module.exports = "green";',
  });
  const archive = execFileSync('tar', ['-cz', 'package'], { cwd: folder });
  const server = createServer(({ url, headers }, response) => {
    const version = { ...manifest, dist: { tarball: `http://${headers.host}/tea.tgz` } };
    const listing = { name: 'tea', versions: { '1.0.0': version } };
    response.end(url === '/tea.tgz' ? archive : JSON.stringify(listing));
  });
  await once(server.listen(0, '127.0.0.2'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.2:${server.address().port}/`;
}

/** Clients skip the proxy for loopback addresses, so this one goes to it by hand. */
const FETCH = `
const [port, direct] = process.argv.slice(2);
const proxy = new URL(process.env.HTTP_PROXY);
const login = btoa(decodeURIComponent(proxy.username) + ':' + proxy.password);
const options = direct
  ? { host: '127.0.0.1', port }
  : { host: '127.0.0.1', port: proxy.port, path: 'http://127.0.0.1:' + port + '/',
      headers: { 'proxy-authorization': 'Basic ' + login } };
require('http').get(options, (response) => {
  process.exitCode = response.statusCode === 200 ? 0 : 1;
  response.pipe(process.stdout);
});`;

const KILL_AT_FIRST_CHILD = `
require('node:diagnostics_channel').subscribe('child_process', () =>
  process.nextTick(() => process.kill(process.pid, 'SIGKILL')),
);`;

describe('in the real sandbox', () => {
  it('git commit and npm test work, with no prompt and no stray file', async () => {
    const test = `node -e "require('fs').writeFileSync(require('os').tmpdir() + '/t', ''); console.log('passed')"`;
    const files = { 'package.json': { scripts: { test } } };
    const { bash, verdict, repo, worktree, run } = await sandboxed({ files });
    const command =
      'echo cart > cart.js && git add -A && git commit -q -m "Add a cart" && npm test';
    expect(await verdict(command)).toBe('allow');
    expect(await bash(command)).toMatch(/\npassed$/);
    expect(repo.filesAt(TASK_BRANCH)).toEqual(['README.md', 'cart.js', 'package.json']);
    expect(worktree.git('status', '--porcelain', '--ignored')).toBe('');

    const check = await run('npm test');
    expect(check).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('passed') });
  });

  it('nothing can write the checkout, the store, or what tells git what to run', async () => {
    const { bash, run, seat, repo, home, worktree, env } = await sandboxed();
    const other = join(home.worktreesDir('shop'), 'bob');
    repo.git('worktree', 'add', '-q', '--detach', other);
    const git = join(repo.path, '.git');
    const targets = [
      ...[join(repo.path, 'README.md'), join(repo.path, 'new'), join(other, 'README.md')],
      ...[join(home.root, 'settings.json'), join(home.team('shop').dir, 'config.json')],
      ...['config', 'hooks/pre-commit', 'refs/heads/main', 'packed-refs'].map((n) => join(git, n)),
      ...['commondir', 'config.worktree'].map((name) => join(git, 'worktrees/alice', name)),
      ...[join(worktree.path, '.git'), join(env.HOME, '.gitconfig')],
    ];
    const contents = () => targets.map((path) => existsSync(path) && readFileSync(path, 'utf8'));
    const attempts = targets.map((path) => `(echo x >> '${path}') 2>/dev/null && echo '${path}'`);
    const command = `${attempts.join('; ')}; echo tried`;
    await bash('true');
    const before = contents();

    expect(await bash(command)).toBe('tried');
    expect((await run(command)).stdout).toBe('tried\n');
    expect(contents()).toEqual(before);
    await expect(seat({ readOnly: true }).bash('touch own')).rejects.toThrow();
  });

  it('a teammate moves its own branch and no other, also once the team branch has moved', async () => {
    const { bash, repo, access, worktree } = await sandboxed();
    await bash('git commit -q --allow-empty -m First');
    const landed = repo.commit({ 'landed.js': '' });
    repo.git('branch', '-f', TEAM_BRANCH, landed);

    expect(
      await bash(
        `git merge -q --no-edit ${TEAM_BRANCH}; git update-ref refs/heads/${TEAM_BRANCH} HEAD; true`,
      ),
    ).toContain('was dropped');
    await expect(bash('git update-ref refs/heads/main HEAD')).rejects.toThrow();
    expect(repo.git('rev-parse', TEAM_BRANCH, 'main')).toBe(`${landed}\n${landed}`);
    expect(await bash(`git rev-parse ${TEAM_BRANCH}`)).toBe(landed);
    expect(repo.filesAt(TASK_BRANCH)).toContain('landed.js');

    const first = repo.git('rev-parse', TASK_BRANCH);
    access.branch = 'kumiki/shop/task-2';
    worktree.git('switch', '-q', '-c', access.branch);
    repo.git('pack-refs', '--all');
    await bash(
      `git commit -q --allow-empty -m Second; git update-ref refs/heads/${TASK_BRANCH} HEAD; true`,
    );
    expect(repo.git('log', '-1', '--format=%s', access.branch)).toBe('Second');
    expect(repo.git('rev-parse', TASK_BRANCH)).toBe(first);
  });

  it('git tidies up after itself, and sees branches that were packed meanwhile', async () => {
    const { bash, repo } = await sandboxed();
    await bash('true');
    repo.git('branch', 'topic', repo.commit({ 'picked.js': '' }));
    repo.git('pack-refs', '--all');
    expect(await bash('git cherry-pick topic && git status')).not.toMatch(/error|cherry-pick/);
    expect(repo.filesAt(TASK_BRANCH)).toContain('picked.js');
    await expect(bash('git update-ref -d refs/heads/topic')).rejects.toThrow();
  });

  it('a link left among git’s files does not lead Kumiki’s git to the checkout', async () => {
    const { bash, repo, worktree } = await sandboxed();
    await bash(
      `cd "$(git rev-parse --git-dir)"; mkdir -p logs; ln -sf '${repo.path}/README.md' logs/HEAD`,
    );
    worktree.commit({ 'cart.js': '' });
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  it('credential folders and files that a rule denies cannot be read', async () => {
    const project = makeProject({
      '.kumiki.json': { permissions: { deny: ['Read(~/diary/**)'] } },
    });
    const { HOME } = project.env;
    const names = [
      '.ssh/id_made_up',
      '.aws/credentials',
      '.npmrc',
      'diary/today',
      'dotfiles/zshrc',
      'xdg/gh/hosts.yml',
    ];
    writeFiles(HOME, Object.fromEntries(names.map((name) => [name, '_auth=made-up'])));
    writeFiles(HOME, { notes: 'open' });
    symlinkSync('dotfiles/zshrc', join(HOME, '.zshrc'));
    const { bash } = await sandboxed({ project, env: { XDG_CONFIG_HOME: join(HOME, 'xdg') } });
    expect(await bash(`cd ~; cat ${names.join(' ')} .zshrc notes 2>/dev/null; true`)).toBe('open');
  });

  it('each team is asked for its own new domains, and a refused one is not reached', async () => {
    const { port, visits } = await loopbackServer();
    const asked = [];
    const team = (name, answer) =>
      sandboxed({
        files: { 'fetch.cjs': FETCH },
        askDomain: async (domain) => asked.push(`${name} ${domain}`) && answer,
      });
    const [trusting, wary] = [await team('trusting', true), await team('wary', false)];

    expect(await trusting.bash(`node fetch.cjs ${port}`)).toBe('visit 1');
    await expect(wary.bash(`node fetch.cjs ${port}`)).rejects.toThrow('[Exit code 1]');
    await expect(wary.bash(`node fetch.cjs ${port} direct`)).rejects.toThrow();
    expect(await trusting.bash(`node fetch.cjs ${port}`)).toBe('visit 2');
    expect(asked).toEqual(['trusting 127.0.0.1', 'wary 127.0.0.1']);
    expect(visits.count).toBe(2);
  });

  it('npm installs a package through the proxy, into the worktree and the cache', async () => {
    const registry = await serveRegistry();
    const asked = [];
    const { run, bash, env, worktree } = await sandboxed({
      files: {
        '.npmrc': `registry=${registry}\naudit=false\nupdate-notifier=false\n`,
        'package.json': { dependencies: { tea: '1.0.0' } },
      },
      askDomain: async (domain) => asked.push(domain) && domain === new URL(registry).hostname,
    });
    const setup = await run('npm install');
    expect(setup).toMatchObject({ exitCode: 0 });
    expect(await bash(`npm ci --offline >/dev/null && node -p "require('tea')"`)).toBe('green');
    expect(asked).toEqual(['127.0.0.2']);
    expect(worktree.git('status', '--porcelain')).toBe('?? node_modules/\n?? package-lock.json');
    expect(existsSync(join(env.HOME, '.npm'))).toBe(false);
  });

  it('pnpm’s store lies where a command can write it', async () => {
    const { bash, home } = await sandboxed();
    const store = await bash('mkdir -p "${PNPM_HOME:?}/store" && cd "$PNPM_HOME/store" && pwd');
    expect(store).toContain(join(home.root, 'cache'));
  });

  it('a kill at the moment that the relay starts leaves no relay', async () => {
    const temp = scratch();
    writeFiles(temp, { 'kill.cjs': KILL_AT_FIRST_CHILD });
    const probe = resolve('src/main/exec/sandbox/probe.ts');
    const script = `const { probeSandbox } = await import(${JSON.stringify(probe)});
      await probeSandbox(true, { ...process.env, NODE_OPTIONS: '--require ${temp}/kill.cjs' });`;
    const args = ['--import', 'tsx', '--input-type=module', '-e', script];
    const kumiki = spawn(process.execPath, args, { env: { ...process.env, TMPDIR: temp } });
    expect(await once(kumiki, 'exit')).toEqual([null, 'SIGKILL']);

    const relays = async () => {
      const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
      const commandOf = (pid) => readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '');
      const commands = await Promise.all(pids.map(commandOf));
      return commands.filter((command) => command.includes(`UNIX-LISTEN:${temp}`));
    };
    await expect.poll(relays).toEqual([]);
  });

  it('no shell stands between the relay and the signal that ends it', async () => {
    const { bash } = await sandboxed();
    await bash('true');
    const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
    const stats = await Promise.all(
      pids.map((pid) => readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '')),
    );
    expect(stats).toContainEqual(expect.stringMatching(`^\\d+ \\(socat\\) \\w ${process.pid} `));
  });

  it('a dev server in the background answers the next command, and ends with its runner', async () => {
    const server = `require('http').createServer((_, response) => response.end('hello'))
      .listen(0, '127.0.0.1', function () { require('fs').writeFileSync('port', '' + this.address().port); });
      process.on('SIGTERM', () => { require('fs').writeFileSync('ended', ''); process.exit(); });`;
    const { bash, use, runner, worktree } = await sandboxed({
      files: { 'fetch.cjs': FETCH, 'server.cjs': server },
    });
    await use('bash', { command: 'node server.cjs', run_in_background: true });
    await bash('until [ -s port ]; do sleep 0.05; done');
    expect(await bash('node fetch.cjs $(cat port) direct')).toBe('hello');
    await runner.close();
    expect(existsSync(join(worktree.path, 'ended'))).toBe(true);
  });

  it('a change of mode takes effect at the next command', async () => {
    const { bash, access, root } = await sandboxed();
    const command = `touch '${root}/outside'`;
    access.mode = 'bypassPermissions';
    await bash(command);
    access.mode = 'acceptEdits';
    await expect(bash(command)).rejects.toThrow();
  });
});

describe('with no working sandbox', () => {
  it('says why, and commands ask', async () => {
    const project = makeProject();
    const bin = join(project.root, 'bin');
    mkdirSync(bin);
    symlinkSync('/usr/bin/which', join(bin, 'which'));
    const { sandbox, judge } = await makeTools({
      project,
      mode: 'acceptEdits',
      settings: { sandbox: true },
      env: { PATH: bin },
    });
    expect(sandbox.status).toEqual({
      available: false,
      reason: expect.stringMatching(/^The sandbox cannot start: .*(not found|not installed)/),
    });
    expect(await judge('bash', { command: 'npm test' })).toEqual({
      verdict: 'ask',
      reason: 'It runs npm test, with no sandbox.',
      rules: ['Bash(npm test)'],
    });
  });
});

it('domains follow settings and rules, deny first, and the user is asked once', async () => {
  const asked = [];
  const rules = {
    allow: ['WebFetch(domain:docs.invalid)', 'WebFetch(domain:*.shop.invalid)'],
    ask: [],
    deny: ['WebFetch(domain:admin.shop.invalid)'],
  };
  const ask = async (domain) => asked.push(domain) < 0;
  const access = new DomainAccess({ rules, restrictions: {} }, ask, () => ({
    domains: [],
    rules: [],
  }));
  const hosts = [
    'cdn.shop.invalid',
    'docs.invalid',
    'ADMIN.shop.invalid.',
    'x.invalid',
    'x.invalid',
  ];
  expect(await Promise.all(hosts.map((host) => access.mayReach(host)))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
  expect(asked).toEqual(['x.invalid']);
  // No grant is offered for what a rule denies, however a command spells it.
  expect(access.refusedSince(0)).toEqual([
    { domain: 'ADMIN.shop.invalid.', byRule: true },
    { domain: 'x.invalid', byRule: false },
  ]);
});

it('warns of a home that the sandbox would take for a pattern', async () => {
  const project = makeProject();
  const home = new Home(join(project.root, 'kumiki [1]'));
  const { problems } = await sandboxed({
    project: { ...project, home, where: { ...project.where, home } },
  });
  expect(problems).toEqual([expect.stringContaining('set KUMIKI_HOME')]);
});
