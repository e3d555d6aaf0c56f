import { test as base, expect } from '@playwright/test';
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { isolatedEnv } from '../../test/support/env';
import { startScriptedServer } from '../../test/support/model';
import { makeRepo } from '../../test/support/repo';

export const CLI = resolve(process.env.KUMIKI_BUILD ?? 'out', 'main/cli.js');

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** `script` gives a command a terminal. Its arguments differ between macOS and Linux. */
function inTerminal(words) {
  const line = `stty cols 120 rows 40; exec ${words.map(quote).join(' ')}`;
  return process.platform === 'darwin'
    ? ['script', '-q', '/dev/null', 'sh', '-c', line]
    : ['script', '--quiet', '--return', '--command', line, '/dev/null'];
}

/** A user with a home, a repository and the built `kumiki`. The model is served from the test. */
class World {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'kumiki-cli-')));
  env = { ...isolatedEnv(this.root), TERM: 'xterm-256color', SHELL: '/bin/sh' };
  repo = makeRepo(join(this.root, 'my shop'), undefined, this.env);
  command = [process.execPath, CLI];
  #children = [];
  #servers = [];

  async serve(script, options = {}) {
    const server = await startScriptedServer({ script, ...options });
    this.#servers.push(server);
    this.env.ANTHROPIC_BASE_URL = server.url;
    return server;
  }

  settings(settings) {
    mkdirSync(this.env.KUMIKI_HOME, { recursive: true });
    writeFileSync(join(this.env.KUMIKI_HOME, 'settings.json'), JSON.stringify(settings));
  }

  /** Starts `kumiki`, and lets the test go on beside it. */
  start(args, { env = {}, cwd = this.repo.path, terminal = false } = {}) {
    const words = [...this.command, ...args];
    const [file, ...rest] = terminal ? inTerminal(words) : words;
    const child = spawn(file, rest, { cwd, env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    }
    const ended = new Promise((done) => {
      child.on('close', (code, signal) => done({ code, signal, ...output }));
    });
    this.#children.push({ child, ended });

    let read = 0;
    const unread = () => stripVTControlCharacters(output.stdout + output.stderr).slice(read);
    /** Waits for text that comes after what was last waited for. */
    const shows = async (text) => {
      await expect.poll(unread, { intervals: [25] }).toContain(text);
      read += unread().indexOf(text) + text.length;
    };
    const type = (keys) => child.stdin.write(keys);
    const answer = async (prompt, line) => {
      await shows(prompt);
      type(`${line}\r`);
    };
    return { child, ended, output, shows, type, answer };
  }

  kumiki(args, { input = '', ...options } = {}) {
    const { child, ended } = this.start(args, options);
    child.stdin.on('error', () => {}).end(input);
    return ended;
  }

  /** The result of a command that must succeed. */
  async json(...args) {
    return resultOf(await this.kumiki([...args, '--json']));
  }

  /** The message of a command that must be refused: one line, and no stack. */
  async refusal(args, options = {}) {
    const { code, stdout, stderr } = await this.kumiki(args, options);
    expect({ code, stdout }, stderr).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(/^error: [^\n]+\n$/);
    return stderr;
  }

  /** The next request that a run with no terminal says how to answer. */
  async nextRequest(run, team) {
    await run.shows('kumiki request approve ');
    const [request] = await this.json('request', 'list', '--team', team);
    return request;
  }

  async close() {
    for (const { child } of this.#children) child.kill('SIGKILL');
    await Promise.all(this.#children.map(({ ended }) => ended));
    await Promise.all(this.#servers.map((server) => server.close()));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    expect(this.#servers.flatMap((server) => server.problems)).toEqual([]);
  }
}

export function resultOf({ code, stdout, stderr }) {
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const requestsOf = (server, name) => server.requests.filter(({ member }) => member === name);

/** Everything that a member was told, from its last request to the model. */
export function heardBy(server, name) {
  const { history } = requestsOf(server, name).at(-1);
  return {
    letters: history.flatMap(({ letters }) => letters),
    results: history.flatMap(({ results }) => results),
  };
}

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  world: async ({}, use) => {
    const world = new World();
    await use(world);
    await world.close();
  },
});

export { expect };
