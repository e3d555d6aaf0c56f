import { once } from 'node:events';
import { createServer } from 'node:http';
import { call, cast, on, story } from '../../test/support/model';
import { behindTls } from '../../test/support/tls';
import { expect, heardBy, test } from './world';

test('a page comes over HTTPS only with a certificate that the user trusts', async ({ world }) => {
  const site = createServer((_, response) => response.end('Round to cents.'));
  await once(site.listen(0, '127.0.0.1').unref(), 'listening');
  const { url, cert } = await behindTls(world, { url: `http://127.0.0.1:${site.address().port}` });
  world.settings({ sandbox: { ports: [Number(new URL(url).port)] } });
  const lead = story(on('prompt', call('web_fetch', { url }), 'Read.'));
  const server = await world.serve(cast({ 'team-lead': lead }));
  const fetched = () => heardBy(server, 'team-lead').results[0].text;

  await world.json('run', 'Read it', '--team', 'wary');
  expect(fetched()).toContain('cannot be fetched: self-signed certificate');
  world.env.NODE_EXTRA_CA_CERTS = cert;
  await world.json('run', 'Read it', '--team', 'trusting');
  expect(fetched()).toContain('Round to cents.');
});
