import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { programEnvironment } from '../../../../src/main/engines/outside/program';
import { serveTools } from '../../../../src/main/engines/outside/tool-server';

const CALL = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'TeamList' } };

function post(url, headers) {
  const all = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return new Promise((resolve, reject) => {
    request(url, { method: 'POST', headers: { ...all, ...headers } }, async (response) =>
      resolve({ status: response.statusCode, body: await text(response) }),
    )
      .on('error', reject)
      .end(JSON.stringify(CALL));
  });
}

test("only a member's own token calls its tools, and never from a web page", async () => {
  const callers = [];
  const [alice, bob] = await Promise.all(
    ['alice', 'bob'].map((name) =>
      serveTools([], async () => ({ content: `Call ${callers.push(name)}`, isError: false })),
    ),
  );
  onTestFinished(() => Promise.all([alice.close(), bob.close()]));

  for (const headers of [
    {},
    bob.headers,
    { Authorization: 'Bearer ' },
    { ...alice.headers, Origin: 'http://127.0.0.1' },
    { ...alice.headers, Host: 'rebound.example' },
  ]) {
    expect(await post(alice.url, headers)).toEqual({ status: 403, body: '' });
  }
  expect((await post(alice.url, alice.headers)).body).toContain('Call 1');
  expect(callers).toEqual(['alice']);
});

test("a program gets the user's login, and nothing that leads it elsewhere", () => {
  const env = {
    ANTHROPIC_API_KEY: 'made-up',
    PATH: '/bin:node_modules/.bin',
    NO_PROXY: 'intranet',
    GIT_DIR: '/other/.git',
    CLAUDECODE: '1',
  };
  expect(programEnvironment(env)).toEqual({
    ANTHROPIC_API_KEY: 'made-up',
    PATH: '/bin',
    NO_PROXY: 'intranet,127.0.0.1',
    no_proxy: 'intranet,127.0.0.1',
  });
});
