import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { runsOutside, stepsOf } from '../../../src/main/exec/script/outside';
import { symptomsOf } from '../../../src/main/exec/sandbox/symptoms';
import { grantedFolders, isSafeToOffer } from '../../../src/main/exec/sandbox/write-grants';
import { scratch } from '../../support/scratch';
import { makeProject, makeTools, writeFiles } from '../../support/tools';

const RULES = ['docker compose *', 'make db'];

describe('rules for running outside', () => {
  it.each([
    'docker compose up -d',
    'docker compose',
    'cd api && docker compose up 2>&1',
    'timeout 60 docker compose exec db psql -c "select 1"',
    'docker compose up -d; make db',
  ])('let out %s', (command) => expect(runsOutside(command, RULES)).toBe(true));

  it.each([
    'docker compose up && npm test',
    'docker compose logs | tail',
    'docker compose up\nnpm test',
    'docker compose up & npm test',
    'docker compose $(cat verb)',
    'docker compose `cat verb`',
    'docker compose $VERB',
    'docker compose -f *.yml up',
    'docker compose config > out.yml',
    'docker compose exec db psql < seed.sql',
    'PATH=bin docker compose up',
    'PATH=bin; docker compose up',
    'env A=1 docker compose up',
    './docker compose up',
    'docker() { make all; }; docker compose up',
    'docker composer',
    'make db all',
    'cd api',
    'docker compose "up',
  ])('keep in %s', (command) => expect(runsOutside(command, RULES)).toBe(false));

  it('split a check into steps, unless its commands need one shell', () => {
    const shape = (line) => stepsOf(line, RULES).map((s) => [s.after, s.command, s.outside]);
    expect(shape('make db && npm test > log; docker compose down')).toEqual([
      [';', 'make db', true],
      ['&&', 'npm test > log', false],
      [';', 'docker compose down', true],
    ]);
    for (const line of ['export A=1; make db && npm test', 'make db; npm test; exit $?']) {
      expect(shape(line)).toEqual([[';', line, false]]);
    }
  });
});

describe('symptoms', () => {
  it.each([
    'Error: connect ECONNREFUSED 127.0.0.1:5432',
    'Error: connect ECONNREFUSED ::1:5432',
    'psql: error: connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused',
    "curl: (7) Failed to connect to localhost port 5432 after 0 ms: Couldn't connect to server",
    'dial tcp [::1]:5432: connect: connection refused',
    'PSQLException: Connection to localhost:5432 refused.',
    "ERROR 2003 (HY000): Can't connect to MySQL server on '127.0.0.1:5432' (111)",
    "HTTPConnectionPool(host='localhost', port=5432): Max retries exceeded ([Errno 111] Connection refused)",
    "OSError: [Errno 111] Connect call failed ('127.0.0.1', 5432)",
  ])('find the port in %s', (line) => expect(symptomsOf('', line).ports).toEqual([5432]));

  it('find nothing in an ordinary failure', () => {
    const output =
      'Listening on localhost:5432\nAssertionError: expected 1 to be 2\n  at /a/b.js:3';
    expect(symptomsOf('npm test', output)).toEqual({
      ports: [],
      unwritable: [],
      sockets: [],
      unreadable: [],
      refusedByProxy: false,
      nests: false,
    });
  });
});

describe('further folders', () => {
  function bounds() {
    const userHome = scratch();
    writeFiles(userHome, { 'code/shop/a': '', 'code/other/.git/HEAD': '', '.ssh/key': '' });
    symlinkSync(join(userHome, 'code/shop'), join(userHome, 'link'));
    return {
      userHome,
      closed: [{ path: join(userHome, 'code/shop'), name: 'your checkout' }],
      secrets: [join(userHome, '.ssh')],
      searchPath: `/bin:${userHome}/.nvm/v20/bin`,
    };
  }

  it('never open the checkout, however it is named', async () => {
    const made = bounds();
    const grants = ['~/code', '~/code/shop/dist', '~/link', '~/.m2', '~/.m2/repository'];
    const { folders, problems } = await grantedFolders(grants, made);
    expect(folders).toEqual([join(made.userHome, '.m2')]);
    expect(problems).toEqual(Array(3).fill(expect.stringContaining('overlaps your checkout')));
  });

  it('are offered only where they hold nothing that guards the user', async () => {
    const made = bounds();
    const safe = ['.m2', '.local/share/tool'];
    const unsafe = ['', 'code', 'code/shop/x', 'code/other/x', '.ssh', '.config/x', '.nvm/v20/lib'];
    const offered = [];
    for (const name of [...safe, ...unsafe]) {
      if (await isSafeToOffer(join(made.userHome, name), made)) offered.push(name);
    }
    expect(offered).toEqual(safe);
    expect(await isSafeToOffer('/etc/tool', made)).toBe(false);
  });
});

async function sandboxed(sandbox = {}, options = {}) {
  const made = await makeTools({ settings: { sandbox }, mode: 'acceptEdits', ...options });
  expect(made.sandbox.status).toEqual({ available: true });
  const check = (command) => made.run(command);
  return { ...made, check, mine: (name) => join(made.env.HOME, name) };
}

async function listening(address) {
  const server = createServer((peer) => peer.end());
  await once(server.listen(address), 'listening');
  onTestFinished(() => void server.close());
  return server;
}

describe('in the sandbox', () => {
  it('says which folder was read-only, and writes there once it is granted', async () => {
    const { access, bash, check, grants, mine, repo } = await sandboxed();
    const command = 'mkdir -p ~/.tool/cache && touch ~/.tool/cache/a';
    await expect(bash(command)).rejects.toThrow('The sandbox kept it from writing to ~/.tool');
    expect((await check(command)).blocked.grant).toEqual({ write: ['~/.tool'] });
    const { blocked } = await check(`touch '${repo.path}/a'`);
    expect(blocked).toEqual({ why: expect.stringContaining('my shop/a') });

    grants.write = ['~/.tool'];
    await bash(command);
    expect(existsSync(mine('.tool/cache/a'))).toBe(true);

    // The lead's changes are thrown away, so it can make none that would stay.
    access.scratch = true;
    await expect(bash(command)).rejects.toThrow('Read-only');
  });

  it('says so too where a pipe hides the failure, but not of an error that is only shown', async () => {
    const { bash, check } = await sandboxed({ outside: ['printenv *'] });
    const why = 'The sandbox kept it from writing to ~/a.';
    expect(await bash('touch ~/a 2>&1 | tee log | tail')).toContain(
      `${why} If your work needs that`,
    );
    const passed = await check('touch ~/a || true');
    expect(passed).toMatchObject({ exitCode: 0, blocked: undefined });
    expect(passed.output).toContain(why);
    for (const command of ['cat log | tail', "sh -c 'cat log'", 'printenv HOME | tee home']) {
      expect(await bash(command)).not.toContain('sandbox');
    }
  });

  it('runs a matching command outside, with none of the sandboxed shell’s variables', async () => {
    const { bash, check, mine, worktree } = await sandboxed({ outside: ['touch *', 'printenv *'] });
    await bash('export PLANTED=1');
    await bash('touch ~/out');
    await expect(bash('printenv PLANTED')).rejects.toThrow('Exit code 1');
    expect(await bash('echo $PLANTED')).toBe('1');
    await expect(bash('touch ~/a; mkdir ~/b')).rejects.toThrow('only as a command of its own');

    mkdirSync(join(worktree.path, 'api'));
    const result = await check('cd api && touch ~/c && echo in > here && mkdir ~/d && touch ~/e');
    expect(result).toMatchObject({ exitCode: 1, blocked: { grant: { write: ['~/d'] } } });
    expect(readFileSync(join(worktree.path, 'api/here'), 'utf8')).toBe('in\n');
    const made = ['out', 'a', 'b', 'c', 'd', 'e'].filter((name) => existsSync(mine(name)));
    expect(made).toEqual(['out', 'c']);
  });

  it('leaves a request to run outside to the user, and gives a frozen member nothing', async () => {
    const permissions = { allow: ['Bash'], deny: ['Bash(rm *)'] };
    const made = await makeTools({
      project: makeProject({ '.kumiki.json': { permissions } }),
      settings: { sandbox: { outside: ['touch *', 'rm *'] } },
      mode: 'acceptEdits',
    });
    const asks = (command, at = made) => at.judge('bash', { command, outside_sandbox: 'Docker.' });
    expect(await asks('make db')).toMatchObject({
      verdict: 'ask',
      rules: [],
      grant: { outside: ['make db'] },
    });
    expect((await asks('make db | tail')).grant).toBeUndefined();
    expect((await asks('touch a')).verdict).toBe('allow');
    expect((await asks('rm a')).verdict).toBe('deny');

    const reader = made.seat({ name: 'bob', readOnly: true });
    expect((await asks('ls', reader)).verdict).toBe('deny');
    made.access.mode = 'plan';
    expect((await asks('ls')).verdict).toBe('deny');
    for (const seat of [reader, made]) {
      await expect(seat.bash('touch ~/a')).rejects.toThrow('Read-only');
    }
  });

  it('blames a port, a socket or a hidden file only where this machine has one', async () => {
    const project = makeProject();
    writeFiles(project.env.HOME, { '.aws/config': 'x' });
    const { check, mine } = await sandboxed({}, { project });
    const server = await listening({ port: 0, host: '127.0.0.1' });
    const { port } = server.address();
    const connect = (to) => check(`node -e 'require("net").connect(${to})'`);
    expect((await connect(`${port}, "127.0.0.1"`)).blocked.grant).toEqual({ ports: [port] });
    await once(server.close(), 'close');
    expect((await connect(`${port}, "127.0.0.1"`)).blocked).toBeUndefined();

    const socket = JSON.stringify(mine('d.sock'));
    expect((await connect(socket)).blocked).toBeUndefined();
    await listening(mine('d.sock'));
    expect((await connect(socket)).blocked).toEqual({
      why: expect.stringContaining('a socket of this machine'),
      grant: { outside: [`node -e 'require("net").connect(${socket})'`] },
    });

    const hidden = await check('cat ~/.aws/config');
    expect(hidden.blocked).toEqual({ why: expect.stringContaining('hides ~/.aws/config') });
    expect((await check('cat ~/.aws/missing')).blocked).toBeUndefined();
  });

  it('names the address that it turned away', async () => {
    const { check, worktree } = await sandboxed();
    const { port } = (await listening({ port: 0, host: '127.0.0.2' })).address();
    writeFiles(worktree.path, { 'package.json': {} });
    const command = `npm view tea --registry http://127.0.0.2:${port}/ --fetch-retries 0`;
    const { blocked, output } = await check(`NO_PROXY= no_proxy= ${command}`);
    expect(blocked?.grant, output).toEqual({ domains: ['127.0.0.2'] });
    expect((await check('echo 403 Forbidden; false')).blocked).toBeUndefined();
  });
});
