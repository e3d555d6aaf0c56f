import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { agentOn, clientOf, tool } from '../../../../support/agent';

const USAGE = { input_tokens: 10, output_tokens: 1 };
const start = (more: object = { usage: USAGE }) => ({
  type: 'message_start',
  message: { id: 'msg_1', type: 'message', role: 'assistant', content: [], ...more },
});
const block = (content_block, delta) => [
  { type: 'content_block_start', index: 0, content_block },
  { type: 'content_block_delta', index: 0, delta },
  { type: 'content_block_stop', index: 0 },
];
const words = (text) => block({ type: 'text', text: '' }, { type: 'text_delta', text });
const calling = (partial_json) =>
  block(
    { type: 'tool_use', id: 'call_0', name: 'act', input: {} },
    { type: 'input_json_delta', partial_json },
  );
const ending = (stop_reason, more: object = { usage: { output_tokens: 5 } }) => ({
  type: 'message_delta',
  delta: { stop_reason },
  ...more,
});
const DONE = [start(), ...words('Done.'), ending('end_turn')];

/** An agent behind a server that gives these answers in turn: events, or a status and a body. */
async function behind(...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.url !== '/gateway/v1/messages') return response.writeHead(404).end();
    requests.push(JSON.parse(Buffer.concat(await request.toArray()).toString()));
    const answer = answers.shift() ?? DONE;
    if (!Array.isArray(answer)) return response.writeHead(answer.status).end(answer.body);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of [...answer, { type: 'message_stop' }]) {
      response.write(
        `: alive\r\n\r\nevent: ${event.type}\r\ndata: ${JSON.stringify(event)}\r\n\r\n`,
      );
    }
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/gateway/`;
  const inputs = [];
  const act = tool('act', (input) => (inputs.push(input), 'x'.repeat(input.size ?? 1)));
  const model = clientOf({ url });
  return {
    ...(await agentOn('Unused.', { model, modelId: () => 'local', tools: [act] })),
    model,
    requests,
    inputs,
  };
}

test.each([
  ['at its start', [start({}), ...words('Hello.'), ending('end_turn')]],
  ['at its end', [start(), ...words('Hello.'), ending('end_turn', {})]],
])('a reply with no usage %s is taken, and not paid for again', async (_where, reply) => {
  const { run, requests } = await behind(reply);
  expect(await run()).toEqual({ kind: 'done', text: 'Hello.' });
  expect(requests).toHaveLength(1);
});

test('a late count of tokens does not undo the stop reason', async () => {
  const { run, inputs } = await behind([
    start(),
    ...calling('{"n":1}'),
    ending('tool_use'),
    ending(undefined),
  ]);
  await run();
  expect(inputs).toEqual([{ n: 1 }]);
});

test('zeros at the end of a reply do not wipe out its input', async () => {
  const usage = { input_tokens: 0, output_tokens: 5 };
  const { model } = await behind([start(), ...words('Hello.'), ending('end_turn', { usage })]);
  const billed = [];
  await model.send({
    purpose: 'turn',
    params: { model: 'local', max_tokens: 10, messages: [] },
    signal: new AbortController().signal,
    onUsage: (tokens) => billed.push(tokens),
  });
  expect(billed).toEqual([{ input: 10, output: 5, cacheRead: 0, cacheWrite: 0 }]);
});

test('a reply with no stop reason is still there after a restart', async () => {
  const { run, open } = await behind([start(), ...words('Hello.'), ending(undefined)]);
  await run();
  expect(await open()).toMatchObject({ lastText: 'Hello.', owesReply: false });
});

test.each([
  ['has a stray quote', '{"command": "echo "a b" c"}'],
  ['breaks off', '{"subject": "Pay", "blockedBy": ["1", "2'],
  ['is no object', '"{\\"n\\": 1}"'],
])('a call whose input %s never runs, and the model is told', async (_how, json) => {
  const { run, inputs, requests } = await behind([start(), ...calling(json), ending('tool_use')]);
  expect(await run()).toEqual({ kind: 'done', text: 'Done.' });
  expect(inputs).toEqual([]);
  expect(JSON.stringify(requests[1].messages)).toContain('was discarded');
});

test('a call with no input at all runs', async () => {
  const { run, inputs } = await behind([start(), ...calling(''), ending('tool_use')]);
  await run();
  expect(inputs).toEqual([{}]);
});

test('a member compacts in time when the server counts no input', async () => {
  const reply = [start({ usage: {} }), ...calling('{"size":57000}'), ending('tool_use')];
  const { run, log } = await behind(...Array.from({ length: 9 }, () => reply));
  await run();
  expect(await log()).toContainEqual(
    expect.objectContaining({ text: expect.stringMatching(/^Compacted/) }),
  );
});

test.each([
  '{"error": "tools are not supported"}',
  '{"message": "tools are not supported"}',
  '{"detail": "tools are not supported"}',
  'tools are not supported',
])('the words of a refusal are passed on from %s', async (body) => {
  const { run } = await behind({ status: 400, body });
  expect(await run()).toMatchObject({ reason: expect.stringContaining('tools are not supported') });
});

test('a member that waits long uses the five-minute cache where the longer one is refused', async () => {
  const message = 'system.0.cache_control.ephemeral.ttl: Extra inputs are not permitted';
  const { open, run, requests } = await behind({ status: 400, body: JSON.stringify({ message }) }, [
    start(),
    ...calling('{}'),
    ending('tool_use'),
  ]);
  await run(await open({ waitsLong: true }));
  const lifetimes = requests.map((body) => JSON.stringify(body).includes('"ttl":"1h"'));
  expect(lifetimes).toEqual([true, false, false]);
});
