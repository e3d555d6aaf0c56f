import type { Host } from '../../../shared/hosts/hosts';
import { Link } from '../../lib/link';
import { readGreeting } from '../greeting';
import { VERSION } from '../protocol';
import { noiseWarning, type Offline, otherVersion, whyFailed } from './causes';
import { spawnKumiki } from './command';

/** For the login, and for a server that must first read the user's shell and start. */
const GREETING_WAIT_MS = 30_000;
/** Its output has ended, and its exit code and last words are on their way. */
const ENDING_WAIT_MS = 2000;

/** Makes one link to a host's server, or says why not. Without `start`, it only joins one. */
export async function dialHost(
  host: Host,
  env: NodeJS.ProcessEnv,
  { start, signal }: { start: boolean; signal: AbortSignal },
): Promise<{ link: Link; warning?: string } | Offline> {
  const args = ['serve', '--stdio', ...(start ? [] : ['--no-start'])];
  const { child, ended, kill } = spawnKumiki(host, args, env);
  signal.addEventListener('abort', kill);
  void ended.then(() => signal.removeEventListener('abort', kill));

  const killAfter = async <T>(ms: number, waiting: Promise<T>): Promise<T> => {
    const timer = setTimeout(kill, ms);
    return waiting.finally(() => clearTimeout(timer));
  };
  const { version, noise } = await killAfter(GREETING_WAIT_MS, readGreeting(child.stdout));
  if (version === undefined) return whyFailed(host, await killAfter(ENDING_WAIT_MS, ended), noise);
  if (version !== VERSION) {
    kill();
    return otherVersion(host, version);
  }
  const link = new Link(child.stdout, child.stdin);
  void link.ended.then(kill);
  return { link, warning: noise === '' ? undefined : noiseWarning(host, noise) };
}
