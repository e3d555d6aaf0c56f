// Nothing here imports Vitest, so benchmarks use it too.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { agentName, messagesBody } from './conversation';
import { FORMATS } from './formats';

/** For what an agent asks on the side, with no tools, such as a title. */
const ASIDE = {
  id: 'aside',
  type: 'message',
  role: 'assistant',
  content: [{ type: 'text', text: '{}' }],
  stop_reason: 'end_turn',
  usage: {
    input_tokens: 0,
    output_tokens: 0,
    cache_read_input_tokens: 0,
    cache_creation_input_tokens: 0,
  },
};

/**
 * Stands before the scripted server at `url`, so that its scripts also play the model of an outside
 * agent, in the Messages, Responses or Gemini format. `requests` has what the agent really sent.
 * While `refusal` is `{ status, headers?, body? }`, that is the answer to every request.
 */
export async function startFront(url) {
  const front = { requests: [], refusal: undefined, refused: 0 };

  async function route(request, response) {
    const at = performance.now();
    const [path] = request.url.split('?');
    const format = request.method === 'POST' && FORMATS.find((one) => one.path.test(path));
    if (!format) return response.writeHead(request.method === 'HEAD' ? 200 : 404).end();
    const body = await json(request);
    if (front.refusal) {
      front.refused++;
      return refuse(response, front.refusal);
    }
    const conversation = format.read(body, path);
    const { tools, model } = conversation;
    if (tools.length === 0 || body.text?.format) {
      return format.write(response, { ...ASIDE, model }, { body, path });
    }
    front.requests.push({ at, body, ...conversation });

    const hungUp = new AbortController();
    response.once('close', () => hungUp.abort());
    const { 'x-api-key': key, 'x-goog-api-key': google, authorization = '' } = request.headers;
    const answer = await fetch(`${url}/v1/messages`, {
      method: 'POST',
      headers: {
        'anthropic-version': '2023-06-01',
        'x-api-key': key ?? google ?? authorization.replace('Bearer ', ''),
      },
      body: JSON.stringify(messagesBody(conversation)),
      signal: hungUp.signal,
    });
    const reply = await answer.json();
    if (!answer.ok) return refuse(response, { status: answer.status, body: reply });
    for (const block of reply.content) block.name &&= agentName(block.name, tools);
    return format.write(response, reply, { body, path });
  }

  const server = createServer((request, response) => {
    route(request, response).catch((error) => {
      if (!response.destroyed) refuse(response, { status: 400, message: error.stack });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(front, {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}

const ERROR_TYPES = { 401: 'authentication_error', 429: 'rate_limit_error' };

function refuse(response, { status, headers, message = 'Refused by the script.', body }) {
  const error = { code: status, type: ERROR_TYPES[status] ?? 'invalid_request_error', message };
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(body ?? { type: 'error', error }));
}
