import { onTestFinished } from 'vitest';
import { createApi } from '../../../src/main/runtime';
import { isolatedEnv } from '../../support/env';
import { scratch } from '../../support/scratch';

/** The API on empty homes. Each `open` shares only the files, like another process. */
export function makeApi(team = 'shop') {
  const root = scratch();
  const env = isolatedEnv(root);
  const open = () => {
    const api = createApi({ label: 'a test', env });
    onTestFinished(() => api.dispose());
    const events = [];
    api.on((event) => events.push(event));
    const heard = (type) => events.filter((event) => event.type === type);
    return { heard, call: (name, input = {}) => api.call(name, { team, ...input }) };
  };
  return { root, env, open, ...open() };
}
