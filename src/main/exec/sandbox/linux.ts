import type { Socket } from 'node:net';
import type { FilesystemConfig } from '@anthropic-ai/sandbox-runtime';
import { KumikiError } from '../../../shared/errors';
import { quote } from '../../lib/quote';
import type { Environment } from '../environment/environment';
import { prepareEntrance } from './network/entrance';
import { HiddenSockets, type Layout } from './network/hidden-sockets';
import { hasLandlock, WITH_LANDLOCK } from './landlock';
import { awaiting, listens, PortRelays, PROXY_PORTS } from './network/port-relays';

export interface LinuxSpec {
  filesystem: FilesystemConfig;
  /** More arguments for bubblewrap, after the library's own mounts. */
  mounts?: string[];
  /** Its worktree and its temporary folder, which it sees whatever is hidden around them. */
  own?: string[];
  /** Gives the sandbox an entrance to its servers, and hears where that is. */
  onEntrance?: (path: string) => Promise<void> | void;
}

interface LinuxOptions {
  env: Environment;
  /** The team's temporary folder. */
  temp: string;
  /** The folder in it whose sockets every sandbox may use. */
  shared: string;
  layout: Layout;
  ports: () => number[];
  /** Makes the connection that a sandbox wants to one of them. */
  connectTo: (port: number) => Promise<Socket>;
}

/**
 * Where the library's mounts start and end on bubblewrap's command line. It has no option for
 * mounting one folder over another, which is why its version is pinned.
 */
const ROOT_MOUNT = ' --ro-bind / / ';
const AFTER_MOUNTS = ' --dev /dev --unshare-pid ';

/** Holds the script, which the library would quote three times over. */
const SCRIPT = 'KUMIKI_SCRIPT';

/** The library starts a relay to its proxy in each sandbox, and does not wait for it. */
const AWAIT_PROXY = PROXY_PORTS.map((port) => awaiting(listens(port, 'tcp*')));

/**
 * bubblewrap ties a sandbox to its parent only once it is built, so one that is stopped before that
 * would run on unwatched. The shell outside holds a pipe open, and the sandbox ends when that closes.
 */
const withLifeline = (line: string): string => `exec 4<> <(:) && ${line} 5</dev/fd/4 4>&-; exit`;
const WATCH_LIFELINE = '({ read -r _ <&5; kill -KILL 0; } &) &>/dev/null; exec 5<&-';

function splice(line: string, at: number, words: string[]): string {
  if (words.length === 0) return line;
  if (at < 0) {
    throw new KumikiError('refused', 'The sandbox has too many paths to guard for one command.');
  }
  return `${line.slice(0, at)} ${words.map(quote).join(' ')}${line.slice(at)}`;
}

/** What Kumiki adds to the library's sandboxes on Linux: Unix sockets, granted ports and entrances. */
export class LinuxSandboxes {
  readonly #relays: PortRelays;

  private constructor(
    private readonly options: LinuxOptions,
    /** Absent where Landlock does its job. */
    private readonly hidden?: HiddenSockets,
  ) {
    this.#relays = new PortRelays(options.shared, options.ports, options.connectTo);
  }

  static async open(options: LinuxOptions): Promise<LinuxSandboxes> {
    const { env, temp, shared, layout } = options;
    if (await hasLandlock(env)) return new LinuxSandboxes(options);
    const all = { ...layout, private: [...layout.private, temp] };
    return new LinuxSandboxes(options, new HiddenSockets(all, shared, env));
  }

  /** Changes when a running sandbox is out of date. */
  async revision(spec: LinuxSpec): Promise<unknown> {
    return [this.options.ports(), await this.hidden?.revision(spec)];
  }

  async wrap(
    script: string,
    spec: LinuxSpec,
    library: (script: string, filesystem: FilesystemConfig) => Promise<string>,
  ): Promise<string> {
    const { temp, ports } = this.options;
    const entrance = spec.onEntrance && (await prepareEntrance(temp, [...PROXY_PORTS, ...ports()]));
    if (entrance) await spec.onEntrance?.(entrance.path);
    const allowWrite = [...spec.filesystem.allowWrite, ...(entrance ? [entrance.folder] : [])];
    const filesystem = { ...spec.filesystem, allowWrite };

    // In a shell of its own, or the relays would be among its jobs, and `wait` would never end.
    const start = `export -n ${SCRIPT}; exec ${this.hidden ? '' : WITH_LANDLOCK} "$BASH" --norc -c "$${SCRIPT}" bash`;
    const lines = [WATCH_LIFELINE, ...(await this.#relays.lines()), ...AWAIT_PROXY];
    // The sandbox can change what its entrance runs, so that starts under Landlock, unlike the relays.
    const confined = [...(entrance?.lines ?? []), script].join('\n');
    let line = await library([...lines, start].join('\n'), filesystem);

    const {
      first = [],
      after = [],
      last = [],
    } = (await this.hidden?.mounts({ ...spec, filesystem })) ?? {};
    const mounts = [...after, ...(spec.mounts ?? []), ...last];
    line = splice(line, line.indexOf(AFTER_MOUNTS), [...mounts, '--setenv', SCRIPT, confined]);
    const root = line.indexOf(ROOT_MOUNT);
    return withLifeline(splice(line, root < 0 ? root : root + ROOT_MOUNT.trimEnd().length, first));
  }

  close(): Promise<void> {
    return this.#relays.close();
  }
}
