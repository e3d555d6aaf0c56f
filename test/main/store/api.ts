import { onTestFinished } from 'vitest';
import { openConnection } from '../../support/connection';
import { isolatedEnv } from '../../support/env';
import { scratch } from '../../support/scratch';

/** The API on empty homes. Each `open` shares only the files, like another process. */
export function makeApi(team = 'shop') {
  const root = scratch();
  const env = isolatedEnv(root);
  const open = () => {
    const api = openConnection(env);
    onTestFinished(() => api.close());
    const events = [];
    api.on((event) => events.push(event));
    const heard = (type) => events.filter((event) => event.type === type);
    return { heard, call: (name, input = {}) => api.call(name, { team, ...input }) };
  };
  return { root, env, open, ...open() };
}
