import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type RequestBody, type DemoTurn, turnOf } from './turn';

/** Words, and then a call or none. */
export interface DemoReply {
  words?: string;
  tool?: string;
  input?: object;
}

type Script = (turn: DemoTurn) => Promise<DemoReply>;

export interface DemoModel {
  baseUrl: string;
  apiKey: string;
  close: () => void;
}

const tokensIn = (value: object): number => Math.ceil(JSON.stringify(value).length / 4);

async function stream(
  response: ServerResponse,
  body: RequestBody,
  script: Script,
  msPerPiece: number,
): Promise<void> {
  const send = (type: string, fields?: object): boolean =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  let index = 0;
  const sendBlock = async (
    start: object,
    type: string,
    field: string,
    text: string,
  ): Promise<void> => {
    send('content_block_start', { index, content_block: start });
    for (const [piece] of text.matchAll(/[^]{1,24}/gu)) {
      send('content_block_delta', { index, delta: { type, [field]: piece } });
      if (msPerPiece > 0 && !response.destroyed) await sleep(msPerPiece);
    }
    send('content_block_stop', { index: index++ });
  };

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const usage = { input_tokens: tokensIn(body), output_tokens: 1 };
  const message = { id: randomUUID(), role: 'assistant', model: body.model, content: [], usage };
  send('message_start', { message });
  const reply = await script(turnOf(body));
  const { words, tool, input = {} } = reply;
  if (words) await sendBlock({ type: 'text', text: '' }, 'text_delta', 'text', words);
  if (tool) {
    const start = { type: 'tool_use', id: randomUUID(), name: tool, input: {} };
    await sendBlock(start, 'input_json_delta', 'partial_json', JSON.stringify(input));
  }
  const delta = { stop_reason: tool ? 'tool_use' : 'end_turn' };
  send('message_delta', { delta, usage: { output_tokens: tokensIn(reply) } });
  send('message_stop');
  response.end();
}

/** As much of the Messages API as the built-in engine needs, on loopback, with a key of its own. */
export async function serveScript(script: Script, msPerPiece: number): Promise<DemoModel> {
  const apiKey = `demo-${randomUUID()}`;
  const server = createServer((request, response) => {
    if (request.method !== 'POST' || request.headers['x-api-key'] !== apiKey) {
      response.writeHead(404).end();
      return;
    }
    json(request)
      .then((body) => stream(response, body as RequestBody, script, msPerPiece))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { baseUrl, apiKey, close: () => server.close().closeAllConnections() };
}
