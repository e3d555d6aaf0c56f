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
  return { ...world, front };
}
