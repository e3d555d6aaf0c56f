import { writeFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { join, resolve } from 'node:path';
import { parse as parseIni, stringify as toIni } from 'ini';
import { isIgnored } from '../../git/read/ignored';
import { readText } from '../../store/files';
import { expandHome, followLinks } from '../../lib/paths';
import { readProjectFile } from '../../project/files';
import { foldersDownTo } from '../../project/folder';
import { proxiesOf } from '../../lib/network/proxy';
import { hostnameOf, portOf } from '../../lib/network/url';
import type { Environment } from '../environment/environment';
import type { Secret } from '../environment/mask';
import type { Relay } from './relay';
import {
  expand,
  type Npmrc,
  npmrcIn,
  npmrcWithoutSecrets,
  npmSettings,
  parseYarnrc,
  registriesOf,
  type Registry,
  type RegistrySettings,
  usersNpmrcs,
  yarnrcWithoutSecrets,
  yarnSettings,
} from './settings';

interface Where {
  repo: string;
  /** The team's sub-folder. */
  folder: string;
  userHome: string;
  env: Environment;
  onProblem: (text: string) => void;
}

interface File<T> {
  path: string;
  /** The user wrote it: it is in their home, or git ignores it. No worktree has it. */
  isOwn: boolean;
  text: string;
  /** Absent if it cannot be read. */
  content?: T;
}

/** What a sandbox needs to see the user's registries. */
export interface RegistryView {
  env: Environment;
  /** On Linux: more arguments for bubblewrap. */
  mounts: string[];
}

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

async function readFiles<T>(
  { repo, folder, onProblem }: Where,
  users: string[],
  name: string,
  parse: (text: string) => T,
): Promise<File<T>[]> {
  const paths = [...users, ...foldersDownTo(folder).map((at) => join(repo, at, name))];
  const files = paths.map(async (path): Promise<File<T>[]> => {
    try {
      const text = await readProjectFile(path);
      if (text === undefined) return [];
      const isOwn = users.includes(path) || (await isIgnored(repo, path));
      return [{ path, isOwn, text, content: parse(text) }];
    } catch {
      // The cause is left out, as it may quote a token.
      onProblem(`${path} cannot be read, so commands in the sandbox go without it: correct it.`);
      return [{ path, isOwn: false, text: '' }];
    }
  });
  return (await Promise.all(files)).flat();
}

/** The certificates that npm's `cafile` or `ca` trust. */
async function authoritiesIn(
  { cafile, ca }: Npmrc,
  { repo, userHome, env }: Where,
): Promise<string | undefined> {
  if (typeof cafile !== 'string') {
    const listed = [ca].flat().filter((one) => typeof one === 'string');
    return listed.join('\n') || undefined;
  }
  const path = resolve(repo, expandHome(expand(cafile, env), userHome));
  return (await readText(path).catch(() => '')) || undefined;
}

/** The private registries of npm, pnpm and Yarn that a team's commands may install from. */
export class Registries {
  #relay?: Relay & { socket: string };

  private constructor(
    private readonly env: Environment,
    private readonly sources: (RegistrySettings & { path?: string; isOwn: boolean })[],
    private readonly registries: (Registry & { isOwn: boolean })[],
    /** All of npm's settings, those that no worktree has, and those of an ignored `.npmrc`. */
    private readonly npm: { all: Npmrc; own: Npmrc; ignored: Npmrc; ca?: string },
    private readonly yarnrc?: { path: string; text: string },
  ) {}

  static async read(where: Where): Promise<Registries> {
    const { env, userHome } = where;
    const [npmPaths, yarnPath] = [usersNpmrcs(userHome, env), join(userHome, '.yarnrc.yml')];
    const [npmrcs, yarnrcs] = await Promise.all([
      readFiles(where, npmPaths, '.npmrc', parseIni),
      readFiles(where, [yarnPath], '.yarnrc.yml', parseYarnrc),
    ]);
    const merged = (files: File<Npmrc>[]): Npmrc =>
      Object.fromEntries(files.flatMap(({ content = {} }) => Object.entries(content)));
    const owned = npmrcs.filter(({ isOwn }) => isOwn);
    const [all, own] = [{ ...merged(npmrcs), ...npmrcIn(env) }, merged(owned)];
    // A repository's file must not turn the user's token to an address of its own.
    const registryOf = ({ registry }: Npmrc): string | undefined =>
      typeof registry === 'string' ? registry : undefined;
    const usersRegistry = registryOf({ ...own, ...npmrcIn(env) });
    const yarns = yarnrcs.flatMap(({ content }) => content ?? []);

    const sources = [
      ...npmrcs.map(({ content = {}, ...file }) => ({
        ...file,
        ...npmSettings(content, env, file.isOwn ? usersRegistry : registryOf(all)),
      })),
      ...yarnrcs.map(({ content = parseYarnrc(''), ...file }) => ({
        ...file,
        ...yarnSettings(content, yarns, env),
      })),
      { isOwn: true, ...npmSettings(npmrcIn(env), env, usersRegistry) },
    ];
    for (const [at, { content }] of [...npmrcs, ...yarnrcs].entries()) {
      if (!content && sources[at]) sources[at].holdsSecret = true;
    }
    const addresses = sources.flatMap((source) => source.addresses);
    const usersAddresses = sources
      .filter(({ isOwn }) => isOwn)
      .flatMap((source) => source.addresses);
    const registries = sources.flatMap(({ logins, isOwn }) =>
      logins
        .flatMap((login) =>
          registriesOf(login, isOwn && !isLoopback(login.scope) ? usersAddresses : addresses),
        )
        .map((registry) => ({ ...registry, isOwn })),
    );

    const ignored = merged(owned.filter(({ path }) => !npmPaths.includes(path)));
    const yarnrc = yarnrcs.find(({ path, content }) => path === yarnPath && content);
    return new Registries(
      env,
      sources,
      registries,
      { all, own, ignored, ca: await authoritiesIn(all, where) },
      yarnrc,
    );
  }

  get secrets(): Secret[] {
    return this.sources.flatMap(({ secrets }) =>
      secrets.map((value): Secret => ['registry token', value]),
    );
  }

  /** The variables that hold credentials. */
  get variables(): string[] {
    return this.sources.flatMap(({ variables }) => variables).filter((name) => name in this.env);
  }

  /** The files that hold credentials. */
  get files(): string[] {
    return this.sources.flatMap(({ path, holdsSecret }) => (holdsSecret && path) || []);
  }

  /** Starts the relay, if there is anything to log in to. No sandbox may see into `folder`. */
  async open(folder: string): Promise<void> {
    if (this.registries.length === 0) return;
    const { openRelay } = await import('./relay');
    const socket = join(folder, 'registries.sock');
    const relay = await openRelay({
      registries: this.registries,
      socket,
      proxies: proxiesOf({ ...proxyVariables(this.npm.own), ...this.env }),
      tls: { ca: this.npm.ca, rejectUnauthorized: String(this.npm.all['strict-ssl']) !== 'false' },
    });
    this.#relay = { ...relay, socket };
  }

  /** The relay that takes a package manager's connection, if any, and whether the user chose its registry. */
  route(host: string, port: number): { socket: string; isOwn: boolean } | undefined {
    const found = this.registries.filter(
      ({ url }) => hostnameOf(url) === host.toLowerCase() && portOf(url) === port,
    );
    if (!this.#relay || found.length === 0) return undefined;
    return { socket: this.#relay.socket, isOwn: found.every(({ isOwn }) => isOwn) };
  }

  /** The ports of the user's own registries on this machine. */
  get localPorts(): number[] {
    if (!this.#relay) return [];
    return this.#local().flatMap(({ url, isOwn }) => (isOwn ? portOf(url) : []));
  }

  /** A connection through the relay, if a registry on this machine has that port. */
  connect(port: number): Promise<Socket> | undefined {
    const registry = this.#local().find(({ url }) => portOf(url) === port);
    return registry && this.#relay?.connect(registry.url);
  }

  #local(): (Registry & { isOwn: boolean })[] {
    return this.registries.filter(({ url }) => LOOPBACK.includes(hostnameOf(url)));
  }

  get isRelayed(): boolean {
    return this.#relay !== undefined;
  }

  /** Writes the user's settings, less their credentials, to a folder that one sandbox can read. */
  async view(folder: string): Promise<RegistryView> {
    const view: RegistryView = { env: {}, mounts: [] };
    const save = async (name: string, text: string): Promise<string> => {
      await writeFile(join(folder, name), text);
      return join(folder, name);
    };
    const configure = (key: string, value: string): void => {
      // Of two spellings, npm takes whichever comes last.
      const names = [`npm_config_${key}`, `NPM_CONFIG_${key.toUpperCase()}`, `pnpm_config_${key}`];
      for (const name of names) view.env[name] = value;
    };

    if (this.files.length > 0 || Object.keys(this.npm.ignored).length > 0) {
      configure('userconfig', await save('npmrc', toIni(npmrcWithoutSecrets(this.npm.own))));
    }
    if (this.yarnrc && this.files.includes(this.yarnrc.path)) {
      const copy = await save('yarnrc.yml', yarnrcWithoutSecrets(this.yarnrc.text));
      view.mounts.push('--ro-bind', copy, await followLinks(this.yarnrc.path));
    }
    if (!this.#relay) return view;

    const { certificate } = this.#relay;
    const extra = this.env.NODE_EXTRA_CA_CERTS;
    const users = extra && (await readText(extra).catch(() => undefined));
    view.env.NODE_EXTRA_CA_CERTS = await save('extra.pem', `${users ?? ''}\n${certificate}`);
    if (this.npm.ca) configure('cafile', await save('ca.pem', `${this.npm.ca}\n${certificate}`));
    const relayed = this.registries.map(({ url }) => hostnameOf(url));
    configure('noproxy', LOOPBACK.filter((host) => !relayed.includes(host)).join(',') || 'invalid');
    return view;
  }

  /** Outside the sandbox, package managers read the user's files themselves, but not an ignored one. */
  unsandboxed({ withSecrets }: { withSecrets: boolean }): Environment {
    const { ignored } = this.npm;
    const entries = Object.entries(withSecrets ? ignored : npmrcWithoutSecrets(ignored));
    return Object.fromEntries(
      entries.map(([key, value]) => [`npm_config_${key}`, [value].flat().map(String).join('\n\n')]),
    );
  }

  async close(): Promise<void> {
    await this.#relay?.close();
  }
}

const isLoopback = (scope: string): boolean =>
  /^\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/.test(scope);

function proxyVariables({ proxy, 'https-proxy': secure = proxy, noproxy }: Npmrc): Environment {
  const entries = Object.entries({ HTTP_PROXY: proxy, HTTPS_PROXY: secure, NO_PROXY: noproxy });
  return Object.fromEntries(
    entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  );
}
