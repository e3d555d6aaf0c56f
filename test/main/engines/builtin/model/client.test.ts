import Anthropic from '@anthropic-ai/sdk';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ModelClient } from '../../../../../src/main/engines/builtin/model/client';
import { diagnose } from '../../../../../src/main/engines/builtin/model/diagnose';
import { streamReply } from '../../../../../src/main/engines/builtin/model/stream';
import { clientOf, KEY } from '../../../../support/agent';
import { hold, PASSING_FAULTS, startScriptedServer } from '../../../../support/model';
import { scratch } from '../../../../support/scratch';
import { serve } from '../../../../support/serve';

const REPLY = 'A reply that comes in two pieces.';

const ask = (client, more = {}) =>
  client.send({
    purpose: 'turn',
    params: {
      model: 'claude-opus-5-6',
      max_tokens: 99,
      messages: [{ role: 'user', content: 'Hi' }],
    },
    signal: new AbortController().signal,
    ...more,
  });

/** For answers that the real API would not give. */
async function rawServer(handle) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}` };
}

const answer = (response, status, message) =>
  response
    .writeHead(status, { 'content-type': 'application/json' })
    .end(JSON.stringify({ type: 'error', error: { message } }));

describe('passing faults', () => {
  test.each([...PASSING_FAULTS, 'silent'])(
    '%s is retried, and billed if it began',
    async (fault) => {
      const server = await serve(REPLY, { retryAfter: 0 });
      server.failNext(fault);
      const retries = [];
      const billed = [];
      let shown = '';
      const message = await ask(clientOf(server, { stallSeconds: /^s[ti]/.test(fault) ? 1 : 60 }), {
        onRetry: (retry) => retries.push(retry),
        onUsage: (tokens) => billed.push(tokens),
        onDelta: (delta) => (shown = delta.kind === 'reset' ? '' : shown + delta.text),
      });
      expect([message.content[0].text, shown]).toEqual([REPLY, REPLY]);
      expect(retries[0]).toMatchObject({ attempt: 2, reason: expect.any(String) });
      expect(billed.map(({ input }) => input)).toEqual(
        server.requests.flatMap(({ usage }) => usage?.input_tokens ?? []),
      );
    },
  );

  test('a slow reply that pings is no stall', async () => {
    const server = await serve(() => new Promise((resolve) => setTimeout(resolve, 2500, REPLY)));
    await ask(clientOf(server, { stallSeconds: 2 }));
    expect(server.requests).toHaveLength(1);
  });

  test('a reply that does nothing but ping is a stall in the end', async () => {
    const server = await serve(hold().before(REPLY));
    const sdk = new Anthropic({ apiKey: KEY, baseURL: server.url });
    const stalls = { silenceMs: 60_000, onlyPingsMs: 350 };
    const client = { send: (request) => streamReply(sdk, request, stalls) };
    const error = await ask(client).catch((thrown) => thrown);
    expect(diagnose(error, { url: server.url })).toMatchObject({ kind: 'stalled' });
  });

  test('retry-after holds back the whole team, and each member hears until when', async () => {
    const server = await serve(REPLY, { retryAfter: 1 });
    const client = clientOf(server);
    server.failNext('rate_limit');
    const heard = [];
    const others = [];
    const listen = { onRetry: (retry) => heard.push(retry) };
    await ask(client, { onRetry: () => others.push(ask(client, listen), ask(client, listen)) });
    await Promise.all(others);

    const [refused, ...later] = server.requests;
    expect(later.map(({ at }) => at - refused.at >= 1000)).toEqual([true, true, true]);
    expect(heard).toMatchObject([{ reason: 'rate limited' }, { reason: 'rate limited' }]);
  });

  test('twenty agents do not stampede a server that takes four at once', async () => {
    let running = 0;
    const slowly = async () => {
      running++;
      await new Promise((resolve) => setTimeout(resolve, 30));
      running--;
      return REPLY;
    };
    const fault = () => (running >= 4 ? 'rate_limit' : undefined);
    const server = await serve(slowly, { fault, retryAfter: 0.1 });
    const client = clientOf(server);
    const work = async () => {
      for (let turn = 0; turn < 4; turn++) await ask(client);
    };
    await Promise.all(Array.from({ length: 20 }, work));
    // Sixteen of the first twenty cannot be helped.
    expect(server.requests.filter(({ fault }) => fault).length).toBeLessThan(16 + 80 / 4);
  });

  test('an abort ends the wait for another attempt, with its own reason', async () => {
    const server = await serve(REPLY, { retryAfter: 600 });
    server.failNext('rate_limit');
    const client = clientOf(server);
    for (const reason of [new Error('while it sleeps'), new Error('while it queues')]) {
      const controller = new AbortController();
      const onRetry = () => setImmediate(() => controller.abort(reason));
      await expect(ask(client, { signal: controller.signal, onRetry })).rejects.toBe(reason);
    }
  });

  test('an aborted reply is billed', async () => {
    const server = await serve(hold().before(REPLY));
    const controller = new AbortController();
    const onUsage = vi.fn();
    const more = { signal: controller.signal, onStart: () => controller.abort(), onUsage };
    await expect(ask(clientOf(server), more)).rejects.toThrow();
    expect(onUsage).toHaveBeenCalledOnce();
  });
});

describe('lasting faults', () => {
  test.each([
    ['bad_key', 'auth', 'ANTHROPIC_API_KEY'],
    ['no_credit', 'credit', 'add credit'],
    ['billing', 'credit', 'add credit'],
    ['spend_limit', 'credit', 'spend limit'],
    ['spend_cap', 'credit', 'spend limit'],
    ['too_long', 'context', 'larger context'],
    ['invalid', 'rejected', 'not valid'],
  ])('%s fails at once as %s', async (fault, kind, words) => {
    const server = await serve(REPLY, { fault: () => fault });
    const error = await ask(clientOf(server)).catch((thrown) => thrown);
    expect(error).toMatchObject({ kind, message: expect.stringContaining(words) });
    expect(server.requests).toHaveLength(1);
  });

  test('an unknown model is named', async () => {
    const server = await serve(REPLY, { models: ['other'] });
    await expect(ask(clientOf(server))).rejects.toMatchObject({
      kind: 'unknown_model',
      message: expect.stringContaining('"claude-opus-5-6"'),
    });
  });

  test('a web page at the base URL is not mistaken for an outage', async () => {
    const server = await rawServer((_request, response) =>
      response.setHeader('content-type', 'text/html').end('<h1>Welcome</h1>'),
    );
    await expect(ask(clientOf(server))).rejects.toThrow('did not answer with a stream');
  });

  test('a server that has never answered is given up on, by its address', async () => {
    const server = await startScriptedServer({ script: REPLY });
    await server.close();
    await expect(ask(clientOf(server))).rejects.toMatchObject({
      kind: 'unreachable',
      message: expect.stringContaining(`Cannot reach ${server.url} (no connection, ECONNREFUSED)`),
    });
  });

  test('a server that has answered before is waited for', async () => {
    const server = await serve(REPLY);
    const client = clientOf(server);
    await ask(client);
    server.failNext('reset', 'reset', 'reset', 'reset');
    await expect(ask(client)).resolves.toMatchObject({ stop_reason: 'end_turn' });
  });
});

describe('credentials', () => {
  test('a corrected key counts for the next request', async () => {
    const server = await serve(REPLY, { key: 'right' });
    const credentials = { authToken: 'wrong', baseUrl: server.url };
    const client = new ModelClient(async () => credentials);
    await expect(ask(client)).rejects.toMatchObject({ kind: 'auth' });
    credentials.authToken = 'right';
    await expect(ask(client)).resolves.toMatchObject({ stop_reason: 'end_turn' });
  });

  test('a key that the server quotes is in no part of the error', async () => {
    const server = await rawServer((request, response) =>
      answer(response, 401, `Bad header: ${request.headers.authorization}`),
    );
    const error = await ask(clientOf(server)).catch((thrown) => thrown);
    expect(error.message).toContain('Bearer [API key]');
    expect(inspect(error, { depth: null })).not.toContain(KEY);
  });

  test.each([
    [{ apiKey: 'secret\nkey' }, 'auth'],
    [{ baseUrl: 'localhost:secret' }, 'unreachable'],
    [{ baseUrl: 'http://me:secret@127.0.0.1:9' }, 'unreachable'],
  ])('%j is refused without being quoted', async (bad, kind) => {
    const error = await ask(clientOf(await serve(REPLY), bad)).catch((thrown) => thrown);
    expect(error.kind).toBe(kind);
    expect(inspect(error)).not.toContain('secret');
  });

  test('come from nowhere but the caller', async () => {
    const seen = [];
    const server = await rawServer((request, response) => {
      seen.push(request.headers);
      answer(response, 400, 'Enough');
    });
    const config = scratch();
    mkdirSync(join(config, 'configs'));
    writeFileSync(join(config, 'configs/default.json'), 'a profile that must not be read');
    vi.stubEnv('ANTHROPIC_CONFIG_DIR', config);
    vi.stubEnv('ANTHROPIC_PROFILE', 'default');
    vi.stubEnv('ANTHROPIC_API_KEY', 'stray');
    vi.stubEnv('ANTHROPIC_AUTH_TOKEN', 'stray');
    vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', 'Authorization: stray\nX-Api-Key: stray\nX-Team: shop');
    onTestFinished(() => void vi.unstubAllEnvs());

    await expect(ask(clientOf(server, { apiKey: undefined }))).rejects.toMatchObject({
      code: 'no_key',
    });
    await expect(ask(clientOf(server))).rejects.toThrow('Enough');
    expect(seen).toMatchObject([
      { authorization: `Bearer ${KEY}`, 'x-api-key': KEY, 'x-team': 'shop' },
    ]);
    expect(JSON.stringify(seen)).not.toContain('stray');
  });
});

describe('models', () => {
  test('are listed and measured by the API', async () => {
    const client = clientOf(await serve(REPLY, { models: ['a'], contextWindow: 50_000 }));
    expect(await client.list()).toEqual([{ id: 'a', name: 'a' }]);
    await expect
      .poll(() => client.limits('a'))
      .toMatchObject({ contextWindow: 50_000, maxOutput: 128_000 });
  });

  test('have known or usual limits on a server with no such route', async () => {
    const client = clientOf(await serve(REPLY, { modelsRoute: false }));
    expect((await client.limits('claude-opus-4-8')).contextWindow).toBe(1_000_000);
    expect((await client.limits('local')).contextWindow).toBe(200_000);
    await expect(client.list()).rejects.toThrow('no list of models');
  });

  test('are asked about again, some time after a fault', async () => {
    let asked = 0;
    const server = await rawServer((_request, response) => {
      if (asked++ === 0) answer(response, 529, 'Overloaded');
      else response.setHeader('content-type', 'application/json').end('{"max_input_tokens":9000}');
    });
    const client = clientOf(server);
    expect((await client.limits('local')).contextWindow).toBe(200_000);
    await expect.poll(() => asked).toBe(1);
    vi.setSystemTime(Date.now() + 10 * 60_000);
    onTestFinished(() => void vi.useRealTimers());
    await expect.poll(() => client.limits('local')).toMatchObject({ contextWindow: 9000 });
  });

  test('have the usual limits until a slow server tells the true ones', async () => {
    const held = hold();
    const server = await rawServer(async (_request, response) => {
      await held.before()();
      response.setHeader('content-type', 'application/json').end('{"max_input_tokens":9000}');
    });
    const client = clientOf(server);
    expect((await client.limits('local')).contextWindow).toBe(200_000);
    held.release();
    await expect.poll(() => client.limits('local')).toMatchObject({ contextWindow: 9000 });
  });
});
