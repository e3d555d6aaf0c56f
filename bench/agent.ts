// What the agent loop adds to a model call, and whether its memory stays flat over a long run.
import Anthropic from '@anthropic-ai/sdk';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { z } from 'zod';
import { Agent } from '../src/main/engines/builtin/agent';
import { ModelClient } from '../src/main/engines/builtin/model/client';
import { defineTool } from '../src/main/engines/tools/tool';
import { readLog } from '../src/main/engines/log/transcript-log';
import { MemberLog } from '../src/main/store/member-log';
import { mailDelivery } from '../src/main/team/member/delivery';
import { call, startScriptedServer } from '../test/support/model';
import { benchFolder, timed } from './support/measure';

const TURNS = 1000;

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');
const heapMb = () => (collect(), process.memoryUsage().heapUsed / 1e6);

let turns = 0;
const heap = [];
const server = await startScriptedServer({
  contextWindow: 50_000,
  script: () => {
    server.requests.length = 0;
    if (++turns % (TURNS / 5) === 0 && heap.length < 5) heap.push(heapMb());
    return turns < TURNS ? call('read', { page: turns }) : 'Read.';
  },
});
const client = new ModelClient(async () => ({ apiKey: 'made-up', baseUrl: server.url }));
const sample = [];
let sent = 0;

const dir = benchFolder();
const path = join(dir, 'alice.jsonl');
const letters = [{ id: 'prompt', from: 'user', type: 'prompt', text: 'Read every page.' }];
const options = {
  model: {
    limits: (model) => client.limits(model),
    redact: client.redact,
    send: (request) => {
      if (sent++ < 100) sample.push(request.params);
      return client.send(request);
    },
  },
  settings: () => ({ model: 'claude-opus-5-6' }),
  system: ['You are alice, a reader.'],
  tools: [
    defineTool({
      name: 'read',
      description: 'Reads a page.',
      input: z.object({ page: z.number() }),
      readOnly: true,
      run: ({ page }) => `page ${page} `.repeat(600),
    }),
  ],
  permit: async ({ input }) => ({ allowed: true, input, after: async () => ({ notes: '' }) }),
  briefing: () => '',
  onDelta: () => {},
};

const mailbox = { take: async () => letters.splice(0), acknowledge: async () => {} };
async function open() {
  const log = await MemberLog.open(path);
  return { log, agent: new Agent({ ...options, log, mail: mailDelivery(log, mailbox) }) };
}

const { agent, log } = await open();
const loop = (await timed(() => agent.runTurn(new AbortController().signal))) / sent;
if (log.lastText !== 'Read.') throw new Error('The agent did not finish.');

const sdk = new Anthropic({ apiKey: 'made-up', baseURL: server.url });
const bare = await timed(async () => {
  for (const params of sample) await sdk.messages.stream(params).finalMessage();
});
const reopen = await timed(open);
const lastPage = await timed(() => readLog(path));
const wholeLog = await timed(() => readLog(path, { limit: Infinity }));

const ms = (value) => `${value.toFixed(1)} ms`;
console.log(
  `A model call: ${ms(loop)} (the SDK alone, same requests: ${ms(bare / sample.length)})`,
);
console.log(`Heap every ${TURNS / 5} calls: ${heap.map((mb) => mb.toFixed(1)).join(', ')} MB`);
console.log(
  `Transcript of ${(statSync(path).size / 1e6).toFixed(1)} MB: reopened in ${ms(reopen)}, last page in ${ms(lastPage)} (all of it: ${ms(wholeLog)})`,
);

await server.close();
rmSync(dir, { recursive: true });
