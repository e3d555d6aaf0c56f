import type { FilesystemConfig } from '@anthropic-ai/sandbox-runtime';
import { KumikiError, messageOf } from '../../../shared/errors';
import { type Environment, quote, withGitConfig } from '../shell/environment';
import { runToEnd } from '../shell/run';
import { Runtime, type RuntimeOptions } from './runtime';

export interface SandboxStatus {
  available: boolean;
  reason?: string;
}

export interface Box {
  filesystem: FilesystemConfig;
  env: Environment;
  /** On Linux: more arguments for bubblewrap, after the library's own mounts. */
  mounts?: string[];
}

const PROBE_TIMEOUT_MS = 60_000;
/** Where the library's mounts end on bubblewrap's command line. */
const AFTER_MOUNTS = ' --dev /dev --unshare-pid ';
/** On Linux the library starts a relay to its proxy in each box, and does not wait for it. */
const AWAIT_RELAY =
  'for _ in {1..200}; do grep -q ":0C38 " /proc/net/tcp* && break; sleep 0.01; done';

/** Its parts may be installed and still be barred, so only a real command tells if it works. */
export async function openSandbox(
  isWanted: boolean,
  options: RuntimeOptions,
): Promise<{ sandbox?: Sandbox; status: SandboxStatus }> {
  const none = (reason: string): { status: SandboxStatus } => ({
    status: { available: false, reason },
  });
  if (!isWanted) return none('The sandbox is turned off in settings.');
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    return none('The sandbox needs Linux, macOS or WSL 2.');
  }
  const { env, ledger } = options;
  let sandbox: Sandbox | undefined;
  try {
    sandbox = new Sandbox(await Runtime.start(options));
    const filesystem = { denyRead: [], allowWrite: [], denyWrite: [] };
    const script = await sandbox.wrap('true', { filesystem, env: {} });
    const { exitCode, output } = await runToEnd(
      { script, cwd: ledger.temp, env, ledger },
      { timeoutMs: PROBE_TIMEOUT_MS },
    );
    if (exitCode !== 0) throw new Error(output.trim().split('\n')[0]);
    return { sandbox, status: { available: true } };
  } catch (error) {
    await sandbox?.close();
    return none(`The sandbox cannot start: ${messageOf(error).replace(/\.$/, '')}.`);
  }
}

export class Sandbox {
  constructor(private readonly runtime: Runtime) {}

  /** The command line that runs `script` in `box`. */
  async wrap(script: string, { filesystem, env, mounts = [] }: Box): Promise<string> {
    const preamble = [
      ...Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)}`),
      // Housekeeping would need to write all over the repository, and signing to read a key.
      withGitConfig('gc.auto=0', 'maintenance.auto=false', 'commit.gpgSign=false'),
      ...(process.platform === 'linux' ? [AWAIT_RELAY] : []),
    ];
    const line = await this.runtime.wrap([...preamble, script].join('; '), filesystem);
    if (mounts.length === 0) return line;

    // The library has no option for mounting one folder over another.
    const at = line.indexOf(AFTER_MOUNTS);
    if (at < 0) {
      throw new KumikiError('internal', 'The sandbox’s command line has an unknown form.');
    }
    return `${line.slice(0, at)} ${mounts.map(quote).join(' ')}${line.slice(at)}`;
  }

  close(): Promise<void> {
    return this.runtime.close();
  }
}
