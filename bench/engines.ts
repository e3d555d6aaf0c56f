// Each outside engine as a teammate in the built product, beside the bare program on the same model.
// `tsx bench/engines.ts codex gemini` runs only those.
import { client, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable, Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { ensureAgents } from '../scripts/setup/agents';
import { outsideEngines } from '../src/shared/agent/engines';
import { ENGINES, installEngines } from '../test/agents/support/engines';
import { agentsIn, startsIn } from '../test/agents/support/processes';
import { startFront } from '../test/support/wire/front';
import { median } from './support/measure';
import { names, report, until, withTeam } from './team/rig';

const MESSAGES = Number(process.env.BENCH_MESSAGES ?? 20);
/** After a first, which loads the driver and lets the program fill its caches. */
const MEMBERS = Number(process.env.BENCH_MEMBERS ?? 4);
/** Longer than the end of a turn. */
const PAUSE_MS = 500;

/** Each resolves to a function that sends a prompt, and waits for the end of its turn. */
const BARE = {
  async acp({ stdin, stdout }, cwd) {
    const { agent } = client({ name: 'bench' })
      .onNotification('session/update', () => {})
      .connect(ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout)));
    await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION });
    const { sessionId } = await agent.request('session/new', { cwd, mcpServers: [] });
    return (text) =>
      agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
  },
  'claude-code'({ stdin, stdout }) {
    const lines = createInterface(stdout)[Symbol.asyncIterator]();
    return async (content) => {
      stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
      while (JSON.parse((await lines.next()).value).type !== 'result');
    };
  },
};
const STREAM_JSON = [
  '-p',
  '--verbose',
  '--input-format=stream-json',
  '--output-format=stream-json',
];

/** In MB, of the process group of the agent that started last. */
function residentOfLast(world) {
  const pages = agentsIn(world)
    .filter(({ group }) => group === startsIn(world).at(-1))
    .map(({ pid }) => Number(readFileSync(`/proc/${pid}/statm`, 'utf8').split(' ')[1]));
  return (pages.reduce((sum, one) => sum + one, 0) * 4096) / 1e6;
}

/** From calling `act` to the model's next request. */
async function untilAsked(front, act) {
  const [start, index] = [performance.now(), front.requests.length];
  await act();
  await until(() => front.requests.length > index);
  await setTimeout(PAUSE_MS);
  return front.requests[index].at - start;
}

async function inTurn(items, measure) {
  const values = [];
  for (const item of items) values.push(await measure(item));
  return median(values);
}

async function measureBare(engine, world, cwd) {
  const { env, front } = world;
  const program = join(env.KUMIKI_ENGINE_PATH, engine.command);
  const args = engine.protocol === 'acp' ? engine.args : STREAM_JSON;
  let child, prompt;
  const end = () =>
    child && Promise.all([once(child, 'exit'), process.kill(-child.pid, 'SIGKILL')]);
  const start = await inTurn(names(MEMBERS), async () => {
    await end();
    return untilAsked(front, async () => {
      child = spawn(program, args, { cwd, env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
      prompt = await BARE[engine.protocol](child, cwd);
      await prompt('Get ready.');
    });
  });
  const mail = await inTurn(names(MESSAGES), (text) => untilAsked(front, () => prompt(text)));
  const resident = residentOfLast(world);
  await end();
  return { start, mail, resident };
}

async function measure(engine) {
  let world;
  async function prepare(_repo, { root, env, server }) {
    world = { root, env, front: await startFront(server.url) };
    installEngines([engine.name], { root, env, url: world.front.url });
  }
  const options = { flags: ['--teammate-engine', engine.name], prepare };
  await withTeam('Heard.', options, async ({ ask, hire, probe, store, repo }) => {
    const { front } = world;
    await hire(['first']);
    const bare = await measureBare(engine, world, repo.path);
    const before = await probe('memory');
    const start = await inTurn(names(MEMBERS), (name) =>
      untilAsked(front, () => ask('member.add', { name, role: 'developer', prompt: 'Get ready.' })),
    );
    const mail = await inTurn(names(MESSAGES), (text) =>
      untilAsked(front, () => store.mail.send(`m${MEMBERS}`, { from: 'user', text, plain: true })),
    );
    const own = ((await probe('memory')).rss - before.rss) / MEMBERS;
    const [ms, mb] = ['ms', 'MB'].map((unit) => (value) => `${value.toFixed(0)} ${unit}`);
    const what = (text) => `${engine.title}, ${text}`;
    report(
      what('a new teammate to its first request'),
      ms(start),
      'none',
      `bare, ${ms(bare.start)}`,
    );
    report(
      what('a message to the next request'),
      ms(mail),
      '≤ bare + 50 ms',
      `bare, ${ms(bare.mail)}`,
    );
    report(
      what('memory a teammate'),
      `${own.toFixed(1)} MB in Kumiki, ${mb(residentOfLast(world))} in its processes`,
      '≤ 20 MB in Kumiki',
      `bare, ${mb(bare.resident)}`,
    );
  });
  world.front.close();
}

const chosen = process.argv.slice(2);
const engines = outsideEngines({}).filter(
  ({ name }) => chosen.length === 0 || chosen.includes(name),
);
if (Object.keys(networkInterfaces()).every((name) => name === 'lo')) {
  for (const engine of engines) await measure(engine);
} else {
  const sets = engines.map(({ name }) => ENGINES.find((one) => one.name === name).set);
  for (const set of new Set(sets)) await ensureAgents(set, console.log);
  const again = [process.execPath, '--import', 'tsx', import.meta.filename, ...chosen];
  const { status } = spawnSync('sh', ['scripts/without-network.sh', ...again], {
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
}
