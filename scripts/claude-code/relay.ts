import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

const blocksOf = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

function plainBlocks(content) {
  return blocksOf(content).flatMap((block) => {
    const { type, text, id, name, input, tool_use_id } = block;
    if (type === 'text') return text.trim() ? { type, text } : [];
    if (type === 'tool_use') return { type, id, name, input };
    return type === 'tool_result' ? { type, tool_use_id, content: plainBlocks(block.content) } : [];
  });
}

/** The scripted server refuses the parts of the API that Kumiki does not use, and Claude Code does. */
function plainRequest({ messages, tools = [], stream }) {
  const turns = [];
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const content = plainBlocks(message.content);
    if (turns.at(-1)?.role === role) turns.at(-1).content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  return {
    model: 'claude-opus-5-6',
    max_tokens: 4096,
    stream,
    messages: turns,
    tools: tools.map(({ name }) => ({ name, input_schema: { type: 'object' } })),
  };
}

export async function startRelay(target) {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (request.url.split('?')[0] !== '/v1/messages') return response.writeHead(404).end();
    const answer = await fetch(`${target}/v1/messages`, {
      method: 'POST',
      headers: { 'x-api-key': 'made-up', 'anthropic-version': '2023-06-01' },
      body: JSON.stringify(plainRequest(JSON.parse(body))),
    });
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') });
    Readable.fromWeb(answer.body).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}
