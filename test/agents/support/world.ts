import { onTestFinished } from 'vitest';
import { makeWorld } from '../../support/team';
import { startFront } from '../../support/wire/front';
import { installEngines } from './engines';

/** `makeWorld` with these engines installed. `front` has what they sent to the model. */
export async function makeAgentWorld(engines, scripts, options = {}) {
  let front;
  async function prepare({ root, env, server }) {
    front = await startFront(server.url);
    onTestFinished(front.close);
    installEngines(engines, { root, env, url: front.url });
  }
  const world = await makeWorld(scripts, { ...options, prepare });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(await storyOf(world).catch(String));
  });
  return { ...world, front };
}

/** Where a team stood when its test failed. */
async function storyOf(world) {
  const { members, requests } = await world.call('team.show');
  const lines = requests.filter(({ status }) => status === 'pending');
  for (const { name, state, detail } of members) {
    lines.push({ name, state, detail }, ...(await world.log(name)).slice(-12));
  }
  return lines
    .map((line) => JSON.stringify({ ...line, id: undefined, callId: undefined }).slice(0, 300))
    .join('\n');
}
