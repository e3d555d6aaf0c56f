import { join } from 'node:path';
import { z } from 'zod';
import { Agent } from '../../src/main/engines/builtin/agent';
import { ModelClient } from '../../src/main/engines/builtin/model/client';
import { defineTool } from '../../src/main/engines/tools/tool';
import { readLog } from '../../src/main/engines/log/transcript-log';
import { MemberLog } from '../../src/main/store/member-log';
import { mailDelivery } from '../../src/main/team/member/delivery';
import { scratch } from './scratch';
import { serve } from './serve';

export const KEY = 'sk-ant-made-up-for-tests';

export const clientOf = (server, more = {}) =>
  new ModelClient(async () => ({ apiKey: KEY, baseUrl: server.url, ...more }));

export const tool = (name, run, more = {}) =>
  defineTool({ name, description: name, input: z.looseObject({}), readOnly: false, run, ...more });

/** Rejects when the call or the gate is aborted, as one that waits for the user does. */
export const untilAborted = (signal) =>
  new Promise((_resolve, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

/** One agent, "alice", with her prompt in her mailbox. `open` again stands for a new process. */
export async function agentOn(script, { server: serverOptions = {}, ...options } = {}) {
  const server = await serve(script, serverOptions);
  const dir = scratch();
  const path = join(dir, 'alice.jsonl');
  const deltas = [];
  let count = 0;
  const mailbox = {
    letters: [],
    take: async () => [...mailbox.letters],
    acknowledge: async (ids) => {
      mailbox.letters = mailbox.letters.filter(({ id }) => !ids.includes(id));
    },
  };
  const tell = (text, more = {}) =>
    mailbox.letters.push({ id: `letter-${++count}`, from: 'user', text, ...more });
  /** Her log, with the `runTurn` of her loop. */
  async function open(changes = {}) {
    const { gate = async () => ({ allowed: true }), ...given } = { ...options, ...changes };
    const { modelId = () => 'claude-opus-5-6', effort } = given;
    const log = await MemberLog.open(path);
    const agent = new Agent({
      log,
      outputDir: join(dir, 'output'),
      model: clientOf(server),
      settings: () => ({ model: modelId(), effort: effort?.() }),
      system: ['Work well.', 'You are alice, a developer.'],
      tools: [],
      permit: async (call, signal) => ({
        input: call.input,
        after: async () => ({ notes: '' }),
        ...(call.resumed ? { allowed: true } : await gate(call, signal)),
      }),
      mail: mailDelivery(log, given.mailbox ?? mailbox),
      briefing: () => 'Your task is #1.',
      onDelta: (delta) => deltas.push(delta),
      ...given,
    });
    return Object.assign(log, { runTurn: (signal) => agent.runTurn(signal) });
  }
  tell('Build the cart.', { type: 'prompt' });
  const agent = await open();
  const run = (who = agent) => who.runTurn(new AbortController().signal);
  const log = async () => (await readLog(path, { limit: 1000 })).entries;
  return { server, agent, run, open, tell, mailbox, deltas, path, log };
}

/** Starts a turn that the test can abort. */
export function begin(agent) {
  const controller = new AbortController();
  const end = agent.runTurn(controller.signal);
  return {
    abort: (reason?) => {
      controller.abort(reason);
      return end;
    },
  };
}
