import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf } from '../../../shared/errors';
import { quote } from '../../lib/quote';
import type { Registries } from '../registries/registries';
import { type Environment, withGitConfig } from '../environment/environment';
import type { Ledger } from '../shell/ledger';
import { runToEnd } from '../shell/run';
import { type Asker, Askers, isInstaller } from './network/askers';
import type { Layout } from './network/hidden-sockets';
import { type LinuxSpec, LinuxSandboxes } from './linux';
import { macosCaches, macosWritable } from './macos';
import { connectToLoopback } from './network/port-relays';
import { QUIET } from './network/quiet';
import { type ProxyRequest, SandboxLibrary, type SandboxVerdict } from './library';

export interface SandboxStatus {
  available: boolean;
  reason?: string;
}

export interface SandboxSpec extends LinuxSpec {
  env: Environment;
}

interface SandboxOptions {
  env: Environment;
  ledger: Ledger;
  layout: Layout;
  /** The local ports that are granted at this moment. */
  ports: () => number[];
  registries?: Pick<Registries, 'isRelayed' | 'route' | 'localPorts' | 'connect'>;
  mayReach: (host: string, asker?: Asker, isUsers?: boolean) => Promise<boolean>;
}

const PROBE_TIMEOUT_MS = 60_000;
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[?::1\]?)$/i;

/** Its parts may be installed and still be barred, so only a real command tells if it works. */
export async function openSandbox(
  isWanted: boolean,
  options: SandboxOptions,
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
    sandbox = await Sandbox.open(process.platform, options);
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
  private constructor(
    private readonly library: SandboxLibrary,
    readonly askers: Askers,
    private readonly system: { linux: LinuxSandboxes } | { linux?: undefined; writable: string[] },
  ) {}

  static async open(platform: 'linux' | 'darwin', options: SandboxOptions): Promise<Sandbox> {
    const { env, ports, registries } = options;
    const { temp } = options.ledger;
    const shared = join(temp, 'net');
    // Java is started with a file of the library's.
    const needed = [...options.layout.needed, fileURLToPath(import.meta.url)];
    const layout = { ...options.layout, needed };
    // npm takes no proxy to `localhost`, so a registry there comes into the sandbox as a port.
    const local = {
      ports: () => [...new Set([...ports(), ...(registries?.localPorts ?? [])])],
      connectTo: (port: number) => registries?.connect(port) ?? connectToLoopback(port),
    };
    const system =
      platform === 'linux'
        ? { linux: await LinuxSandboxes.open({ env, temp, shared, layout, ...local }) }
        : { writable: await macosWritable(env) };

    const askers = new Askers(() => registries?.isRelayed ?? false);
    const mayReach = async ({ host, port = 0, login }: ProxyRequest): Promise<SandboxVerdict> => {
      const route = isInstaller(login) ? registries?.route(host, port) : undefined;
      const allowed =
        (LOOPBACK.test(host) && ports().includes(port)) ||
        (await options.mayReach(host, askers.find(login), route?.isOwn));
      return { allowed, relay: route?.socket };
    };
    const library = await SandboxLibrary.start({ platform, env, folder: shared, mayReach });
    return new Sandbox(library, askers, system);
  }

  /** Changes when a sandbox that is running must make way for a new one. */
  async revision(spec: SandboxSpec): Promise<unknown> {
    return this.system.linux?.revision(spec);
  }

  /** The command line that runs `command` in a sandbox. */
  wrap(command: string, spec: SandboxSpec): Promise<string> {
    const { library, system } = this;
    const env = { ...QUIET, ...(!system.linux && macosCaches(spec.env)), ...spec.env };
    const script = [
      ...Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)}`),
      // Housekeeping would need to write all over the repository, and signing to read a key.
      withGitConfig('gc.auto=0', 'maintenance.auto=false', 'commit.gpgSign=false'),
      command,
    ].join('; ');
    if (system.linux) {
      return system.linux.wrap(script, spec, (inner, filesystem) =>
        library.wrap({ script: inner, filesystem, sockets: [] }),
      );
    }
    const { allowWrite } = spec.filesystem;
    const filesystem = { ...spec.filesystem, allowWrite: [...allowWrite, ...system.writable] };
    // Not in all that it writes to: a granted folder may hold a socket of the host's.
    return library.wrap({ script, filesystem, sockets: spec.own ?? [] });
  }

  async close(): Promise<void> {
    await Promise.all([this.library.close(), this.system.linux?.close()]);
  }
}
