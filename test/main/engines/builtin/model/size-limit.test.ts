import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { agentOn, clientOf } from '../../../../support/agent';

const event = (type, data) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
const START = event('message_start', { message: { content: [], usage: { input_tokens: 9 } } });
const PIECE = 'x'.repeat(50_000);
const opening = (content_block) => event('content_block_start', { index: 0, content_block });
const delta = (delta) => event('content_block_delta', { index: 0, delta });

/** A server whose every answer is `head`, and then `piece` without end. */
async function endless(head, piece, status = 200) {
  const seen = { requests: 0 };
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return response.writeHead(404).end();
    seen.requests++;
    response.writeHead(status, { 'content-type': 'text/event-stream' }).write(head);
    new Readable({
      read: function () {
        this.push(piece);
      },
    }).pipe(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { seen, model: clientOf({ url: `http://127.0.0.1:${server.address().port}` }) };
}

const CHARACTERS = '4,000,000 characters';

test.each([
  ['text', opening({ type: 'text' }), delta({ type: 'text_delta', text: PIECE }), CHARACTERS],
  [
    'thinking',
    opening({ type: 'thinking' }),
    delta({ type: 'thinking_delta', thinking: PIECE }),
    CHARACTERS,
  ],
  [
    'input',
    opening({ type: 'tool_use' }),
    delta({ type: 'input_json_delta', partial_json: PIECE }),
    CHARACTERS,
  ],
  ['blocks', '', opening({ type: 'text', text: PIECE }), CHARACTERS],
  ['line', 'data: ', PIECE, '8.0 MB in one line'],
  ['padding', '', `: ${PIECE}\n\n`, '64 MB'],
])('endless %s is cut off, and not asked for again', async (_what, head, piece, limit) => {
  const { seen, model } = await endless(START + head, piece);
  const { run } = await agentOn('Unused.', { model });
  expect((await run()).reason).toContain(`sent a reply of more than ${limit}`);
  expect(seen.requests).toBe(1);
});

test('an endless error still counts by its status', async () => {
  const { model } = await endless('', PIECE, 401);
  const { run } = await agentOn('Unused.', { model });
  expect((await run()).error).toMatchObject({ kind: 'auth' });
});

test('what was written of a reply that broke off is counted, up to its max_tokens', async () => {
  const { model } = await endless(START, opening({ type: 'text', text: PIECE }));
  const billed = [];
  const sending = model.send({
    purpose: 'turn',
    params: { model: 'any', max_tokens: 5000, messages: [] },
    signal: new AbortController().signal,
    onUsage: (tokens) => billed.push(tokens),
  });
  await expect(sending).rejects.toMatchObject({ kind: 'oversize' });
  expect(billed).toMatchObject([{ input: 9, output: 5000 }]);
});
