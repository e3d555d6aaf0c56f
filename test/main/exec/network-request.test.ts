import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { requestTitle } from '../../../src/shared/request';
import { bash, complete, createTask, on, spawn, story } from '../../support/model';
import { makeWorld } from '../../support/team';

/** Asks the sandbox's proxy for an address, and never gets an answer. */
const FETCH = `
const proxy = new URL(process.env.HTTP_PROXY);
const login = btoa(decodeURIComponent(proxy.username) + ':' + proxy.password);
const headers = { 'proxy-authorization': 'Basic ' + login };
require('http').get({ host: '127.0.0.1', port: proxy.port, path: process.argv[2], headers });`;

test('a request for a domain that outlives its command does not hold the run open', async () => {
  let visits = 0;
  const site = createServer((_request, response) => response.end(String(++visits)));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close());

  const fetch = `node fetch.cjs http://127.0.0.1:${site.address().port}/ >/dev/null 2>&1 &`;
  let asked;
  const giveUp = async () => {
    asked = await world.asked('permission');
    return bash('kill $FETCH');
  };
  const world = await makeWorld(
    {
      'team-lead': story(on('prompt', [createTask('cart'), spawn('alice')], 'Started.')),
      alice: story(on('task_assignment', bash(`${fetch} export FETCH=$!`), giveUp, complete())),
    },
    { files: { 'fetch.cjs': FETCH } },
  );

  expect((await world.run({ mode: 'acceptEdits' })).tasks).toMatchObject([{ status: 'completed' }]);
  expect(await world.call('request.list')).toEqual([]);
  expect(visits).toBe(0);
  expect(requestTitle(asked)).toBe('A command for alice asks to reach 127.0.0.1');
  const input = { ...asked.payload.input, member: 'check-0' };
  expect(requestTitle({ ...asked, payload: { ...asked.payload, input } })).toBe(
    'Setup or the check asks to reach 127.0.0.1',
  );
  expect(asked.payload.input.command).toContain('node fetch.cjs');
});
