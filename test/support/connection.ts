import { hostRuntime } from '../../src/main/client/in-process';

/** The one connection to a runtime of its own, which shares only files with any other. */
export function openConnection(env, { isAgent = false, ...options } = {}) {
  return hostRuntime({ label: 'a test', env, ...options })({ isAgent });
}
