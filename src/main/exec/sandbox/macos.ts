import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Environment } from '../environment/environment';

/** What `mktemp` and the compilers' `xcrun` make there, whatever $TMPDIR says. */
const IN_USER_TEMP = ['tmp.*', 'tmp.*/**/*', 'xcrun_db*'];

/** The patterns that a sandbox may write to in the user's temporary folder. */
export async function macosWritable(env: Environment): Promise<string[]> {
  const { stdout } = await execa('getconf', ['DARWIN_USER_TEMP_DIR'], { env, extendEnv: false });
  const folder = await realpath(stdout);
  return IN_USER_TEMP.map((pattern) => join(folder, pattern));
}

/** Moves what node-gyp and clang would keep in `~/Library/Caches` and its like. */
export function macosCaches({ XDG_CACHE_HOME, TMPDIR }: Environment): Environment {
  const cache = XDG_CACHE_HOME ?? TMPDIR;
  if (cache === undefined) return {};
  return {
    npm_config_devdir: join(cache, 'node-gyp'),
    CLANG_MODULE_CACHE_PATH: join(cache, 'clang'),
  };
}
