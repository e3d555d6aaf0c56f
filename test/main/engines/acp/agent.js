// An agent that Kumiki does not know, with no model. At its task it takes the steps in $STEPS, and
// then says what each gave. It keeps no conversation across starts.
import { agent, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';

const sessionId = 'only';
const tools = new Client({ name: 'agent', version: '1' });
const steps = JSON.parse(process.env.STEPS);
const told = [];
let cancel = () => {};

async function take(step, client) {
  const update = (update) => client.notify('session/update', { sessionId, update });
  if (step.shell) {
    const { stdout, stderr } = spawnSync('sh', ['-c', step.shell], { encoding: 'utf8' });
    return stdout + stderr;
  }
  if (step.update) return update(step.update).then(() => 'sent');
  if (step.ask) {
    const options = ['allow_once', 'reject_once'].map((kind) => ({
      kind,
      name: kind,
      optionId: kind,
    }));
    const toolCall = { toolCallId: 'asked', ...step.ask };
    const answer = await client.request('session/request_permission', {
      sessionId,
      toolCall,
      options,
    });
    return answer.outcome.optionId;
  }
  await update({ sessionUpdate: 'tool_call', toolCallId: step.tool, title: step.tool });
  const { content } = await tools.callTool({ name: step.tool, arguments: step.input });
  return content[0].text;
}

agent({ name: 'agent' })
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentCapabilities: { mcpCapabilities: { http: !process.env.NO_HTTP } },
  }))
  .onRequest('session/new', async ({ params }) => {
    const [{ url, headers }] = params.mcpServers;
    const requestInit = { headers: headers.map(({ name, value }) => [name, value]) };
    await tools.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
    return { sessionId };
  })
  .onNotification('session/cancel', () => cancel())
  .onRequest('session/prompt', async ({ params, client }) => {
    told.push(...params.prompt.map(({ text }) => text));
    const cancelled = new Promise((resolve) => (cancel = resolve));
    while (steps.length > 0) {
      const step = steps.shift();
      const result = await Promise.race([take(step, client), cancelled]);
      if (result === undefined) {
        writeFileSync(`${process.env.HOME}/.mine/cancelled-${step.tool}`, '');
        return { stopReason: 'cancelled' };
      }
      told.push(result);
    }
    const content = { type: 'text', text: JSON.stringify(told) };
    const update = { sessionUpdate: 'agent_message_chunk', content };
    await client.notify('session/update', { sessionId, update });
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
