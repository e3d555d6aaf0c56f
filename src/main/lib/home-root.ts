/** The window needs these before its first frame, so this file loads no library. */
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function homeRoot(env: NodeJS.ProcessEnv): string {
  return resolve(env.KUMIKI_HOME || join(env.HOME || homedir(), '.kumiki'));
}

export function logFileIn(root: string): string {
  return join(root, 'kumiki.log');
}
