import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import {
  credentialsFrom,
  identityHeaders,
} from '../../../../../src/main/engines/builtin/model/credentials';
import { clientOf } from '../../../../support/agent';
import { makeWorld } from '../../../../support/team';

test.each([
  ['a key for the API', { apiKey: 'k' }, null],
  ['a key for a gateway', { apiKey: 'k', baseUrl: 'http://gateway.invalid' }, 'k'],
  ['a token', { authToken: 'k', baseUrl: 'http://gateway.invalid' }, null],
])('%s goes out as a bearer, with %j as x-api-key %s', (_what, credentials, key) => {
  expect(identityHeaders(credentials)).toEqual({ authorization: 'Bearer k', 'x-api-key': key });
});

test('a redirect is followed within the gateway, and takes the key nowhere else', async () => {
  const paths = [];
  const server = createServer(({ url, headers }, response) => {
    paths.push(url.split('?')[0]);
    const elsewhere = `http://${headers.host.replace('127.0.0.1', 'localhost')}/login`;
    response.writeHead(307, { location: url === '/moved' ? elsewhere : '/moved' }).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const client = clientOf({ url: `http://127.0.0.1:${server.address().port}` });
  await expect(client.list()).rejects.toThrow(/redirects to .*login, where the key is not sent/);
  expect(paths).toEqual(['/v1/models', '/moved']);
});

test('a workspace id comes from the settings, else the environment, and must fit a header', () => {
  const env = { ANTHROPIC_API_KEY: 'k', ANTHROPIC_WORKSPACE_ID: ' wrkspc_env\n' };
  const sent = (settings) =>
    identityHeaders(credentialsFrom(env, settings))['anthropic-workspace-id'];
  expect([sent({}), sent({ workspaceId: 'wrkspc_own' })]).toEqual(['wrkspc_env', 'wrkspc_own']);
  expect(() => sent({ workspaceId: 'my space' })).toThrow('ANTHROPIC_WORKSPACE_ID');
});

test('a key that needs a workspace gets that advice, from a run and from the doctor', async () => {
  const message = 'anthropic-workspace-id is required when authenticating with this API key';
  const server = createServer(({ headers }, response) => {
    const [status, body] = headers['anthropic-workspace-id']
      ? [200, { data: [{ id: 'claude-sonnet-5-6' }], has_more: false }]
      : [400, { type: 'error', error: { type: 'invalid_request_error', message } }];
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { home, api, start } = await makeWorld({});
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const settings = { ...(await home.readSettings()), baseUrl, model: 'sonnet', sandbox: false };
  const findings = async () =>
    (await api.call('app.doctor', {})).filter(({ name }) => /key|model/.test(name));

  await home.writeSettings(settings);
  await expect(start()).rejects.toThrow('in ANTHROPIC_WORKSPACE_ID, or in Settings');
  expect((await findings())[0]).toMatchObject({
    ok: false,
    fix: expect.stringMatching(/^Put the id of a workspace/),
  });

  await home.writeSettings({ ...settings, workspaceId: 'wrkspc_1' });
  expect(await findings()).toMatchObject([
    { ok: true },
    { detail: 'claude-sonnet-5-6 is available.' },
  ]);
});
