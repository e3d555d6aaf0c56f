import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { inspect } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { ModelClient } from '../../../../../src/main/engines/builtin/model/client';
import { credentialsFrom } from '../../../../../src/main/engines/builtin/model/credentials';
import { KEY } from '../../../../support/agent';
import { serve } from '../../../../support/serve';

const LOGIN = `Basic ${btoa('me:p@ss')}`;

async function listen(handle, host) {
  const server = createServer(handle);
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, address: `${host}:${server.address().port}` };
}

/** A proxy that wants a login and opens no tunnel, and a gateway that is not at `127.0.0.1`. */
async function office() {
  const api = await serve('Hello.');
  const forward = (incoming, response) => {
    const { method, headers } = incoming;
    const onward = request(`${api.url}/v1/messages`, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward);
  };
  const proxied = [];
  const proxy = await listen((incoming, response) => {
    proxied.push(incoming.url);
    if (incoming.headers['proxy-authorization'] === LOGIN) forward(incoming, response);
    else response.writeHead(407).end();
  }, '127.0.0.1');
  proxy.server.on('connect', ({ url }, socket) => {
    proxied.push(`CONNECT ${url}`);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  const gateway = await listen(forward, '127.0.0.2');

  const ask = (env, baseUrl = `http://${gateway.address}`) => {
    const credentials = credentialsFrom({ ...env, ANTHROPIC_API_KEY: KEY }, { baseUrl });
    return new ModelClient(async () => credentials).send({
      purpose: 'turn',
      params: { model: 'any', max_tokens: 9, messages: [{ role: 'user', content: 'Hi' }] },
      signal: new AbortController().signal,
    });
  };
  return { ask, proxied, api, gateway: gateway.address, proxy: proxy.address };
}

test('a request goes through the proxy, with its login, however the variable is spelt', async () => {
  const { ask, proxied, proxy, gateway } = await office();
  for (const env of [
    { HTTP_PROXY: `http://me:p%40ss@${proxy}` },
    { http_proxy: ` me:p%40ss@${proxy}\r` },
  ]) {
    expect((await ask(env)).content).toMatchObject([{ text: 'Hello.' }]);
  }
  expect(proxied).toEqual(Array(2).fill(`http://${gateway}/v1/messages`));
});

test('this machine, and what NO_PROXY names, are reached directly', async () => {
  const { ask, proxied, proxy, api } = await office();
  await ask({ HTTP_PROXY: proxy }, api.url);
  await ask({ HTTP_PROXY: proxy, NO_PROXY: '.shop.invalid, 127.0.0.2' });
  await ask({ HTTP_PROXY: proxy, no_proxy: '*' });
  await ask({ HTTPS_PROXY: proxy });
  await ask({ HTTP_PROXY: 'not an address' }, api.url);
  expect([api.requests.length, proxied]).toEqual([5, []]);
});

test('a proxy that refuses a tunnel is named as the thing to check', async () => {
  const { ask, proxied, proxy, gateway } = await office();
  await expect(ask({ HTTPS_PROXY: proxy }, `https://${gateway}`)).rejects.toThrow('HTTPS_PROXY');
  expect(proxied).toContain(`CONNECT ${gateway}`);
});

test('a wrong login or a malformed address is explained, and never quoted', async () => {
  const { ask, proxy } = await office();
  for (const HTTP_PROXY of [`me:secret@${proxy}`, `me:secret@${proxy}:80`]) {
    const error = await ask({ HTTP_PROXY }).catch((thrown) => thrown);
    expect(error.message).toContain('HTTP_PROXY');
    expect(inspect(error)).not.toContain('secret');
  }
});
