/** Reads what npm, pnpm and Yarn are told of registries, and parts the credentials from the rest. */
import { join, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import type { Environment } from '../environment/environment';
import { withoutLogins } from '../environment/secret-variables';

interface Login {
  /** As npm spells it: an address without its scheme, such as `//npm.example.com/path/`. */
  scope: string;
  /** The value of the Authorization header. */
  header: string;
}

export interface Registry {
  /** Its credentials are for this address, and what lies below it. */
  url: URL;
  header: string;
}

/** What one file says. */
export interface RegistrySettings {
  logins: Login[];
  /** The addresses of the registries that it names. */
  addresses: string[];
  /** Its tokens and passwords, with their variables filled in. */
  secrets: string[];
  /** The variables from which it takes them. */
  variables: string[];
  /** The file holds one itself. */
  holdsSecret: boolean;
}

export type Npmrc = Record<string, unknown>;

const NPM_REGISTRY = 'https://registry.npmjs.org/';
const YARN_REGISTRY = 'https://registry.yarnpkg.com/';
const NPM_SECRET = /(^|:)(_authToken|_auth|_password)$|^key$/i;
const YARN_SECRET = /^npmAuth(Token|Ident)$/;
/** With npm's `?` for one that may be unset, and Yarn's and pnpm's fallback. */
const VARIABLE = /\$\{(\w+)(?:\?|:?-([^}]*))?\}/g;

export const expand = (text: string, env: Environment): string =>
  text.replace(VARIABLE, (_, name: string, fallback?: string) => env[name] || (fallback ?? ''));

const scopeOf = (address: string): string =>
  withoutLogins(address)
    .replace(/^(https?:)?(\/\/)?/, '//')
    .replace(/\/?$/, '/');

const basic = (login: string): string => `Basic ${Buffer.from(login).toString('base64')}`;

/** A login has no scheme. It is sent in the clear only where the settings name such an address. */
export function registriesOf({ scope, header }: Login, addresses: string[]): Registry[] {
  if (!URL.canParse(`https:${scope}`)) return [];
  const plain = new URL(`http:${scope}`);
  const isPlain = addresses.some(
    (one) => URL.canParse(one) && new URL(one).origin === plain.origin,
  );
  const url = isPlain ? plain : new URL(`https:${scope}`);
  // Yarn's default registry is another name for npm's, and Yarn sends it the same token.
  const twins =
    url.href === 'https://registry.npmjs.org/' ? [new URL('https://registry.yarnpkg.com/')] : [];
  return [url, ...twins].map((one) => ({ url: one, header }));
}

function settingsOf(
  found: Pick<RegistrySettings, 'logins' | 'addresses'>,
  raw: string[],
  env: Environment,
): RegistrySettings {
  return {
    ...found,
    secrets: [
      ...raw.map((value) => expand(value, env)),
      ...found.logins.map(({ header }) => header.replace(/^\w+ /, '')),
    ],
    variables: raw.flatMap((value) => [...value.matchAll(VARIABLE)].map(([, name = '']) => name)),
    holdsSecret: raw.some((value) => value.replace(VARIABLE, '$2') !== ''),
  };
}

/** The files of the user's that npm and pnpm read, the strongest last. */
export function usersNpmrcs(userHome: string, env: Environment): string[] {
  const pnpm = [
    env.XDG_CONFIG_HOME ?? join(userHome, '.config'),
    join(userHome, 'Library/Preferences'),
  ];
  const named = env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG;
  return [
    ...pnpm.flatMap((folder) => ['rc', 'auth.ini'].map((name) => join(folder, 'pnpm', name))),
    resolve(userHome, named?.replace(/^~\//, '') ?? '.npmrc'),
  ];
}

/** What `npm_config_*` variables set. */
export function npmrcIn(env: Environment): Npmrc {
  const entries = Object.entries(env).flatMap(([name, value]) => {
    const key = /^npm_config_(.+)/i.exec(name)?.[1];
    if (!key) return [];
    const setting = key.startsWith('//')
      ? key
      : key.toLowerCase().replace('_authtoken', '_authToken');
    return [[setting, value]];
  });
  return Object.fromEntries(entries) as Npmrc;
}

/** `registry` is the default one, to which credentials with no address belong. */
export function npmSettings(
  npmrc: Npmrc,
  env: Environment,
  registry = NPM_REGISTRY,
): RegistrySettings {
  const raw = Object.entries(npmrc).filter(
    (entry): entry is [string, string] => typeof entry[1] === 'string',
  );
  const values = new Map(raw.map(([key, value]) => [expand(key, env), expand(value, env)]));
  const addresses = [...values].flatMap(([key, value]) =>
    /^(@.+:)?registry$/.test(key) ? value : [],
  );
  const prefixes = new Set(
    [...values.keys()].map((key) => /^\/\/.*:(?=\w+$)/.exec(key)?.[0] ?? ''),
  );

  const logins = [...prefixes].flatMap((prefix) => {
    const [token, auth, user, password] = ['_authToken', '_auth', 'username', '_password'].map(
      (key) => values.get(prefix + key),
    );
    const headers = [
      token && `Bearer ${token}`,
      auth && `Basic ${auth}`,
      user && password && basic(`${user}:${Buffer.from(password, 'base64').toString()}`),
    ];
    const header = headers.find(Boolean);
    const scope = scopeOf(prefix.slice(0, -1) || expand(registry, env));
    return header ? { scope, header } : [];
  });
  const loginIn = (address: string): string[] => /:\/\/([^\s/]+)@/.exec(address)?.slice(1) ?? [];
  for (const address of addresses) {
    for (const login of loginIn(address)) {
      logins.push({ scope: scopeOf(address), header: basic(unescape(login)) });
    }
  }
  const secrets = raw.flatMap(([key, value]) =>
    NPM_SECRET.test(key) ? value : loginIn(value).map((login) => login.replace(/^[^:]*:/, '')),
  );
  return settingsOf({ logins, addresses }, secrets, env);
}

export function npmrcWithoutSecrets(npmrc: Npmrc): Npmrc {
  const entries = Object.entries(npmrc)
    .filter(([key]) => !NPM_SECRET.test(key) && !/:(username|always-auth)$|^always-auth$/.test(key))
    .map(([key, value]) => [key, typeof value === 'string' ? withoutLogins(value) : value]);
  return Object.fromEntries(entries) as Npmrc;
}

const yarnEntry = z.object({
  npmRegistryServer: z.string().optional(),
  npmAuthToken: z.string().optional(),
  npmAuthIdent: z.string().optional(),
});
const yarnEntries = z.record(z.string(), yarnEntry).default({});
const yarnrcSchema = yarnEntry.extend({ npmScopes: yarnEntries, npmRegistries: yarnEntries });
export type Yarnrc = z.infer<typeof yarnrcSchema>;

export const parseYarnrc = (text: string): Yarnrc =>
  yarnrcSchema.parse(parseYaml(text, { schema: 'failsafe', logLevel: 'error' }) || {});

/** A token in one file may belong to an address in another, so `all` are needed, the strongest last. */
export function yarnSettings(yarnrc: Yarnrc, all: Yarnrc[], env: Environment): RegistrySettings {
  const serverOf = (
    pick: (one: Yarnrc) => Yarnrc['npmScopes'][string] | undefined,
  ): string | undefined =>
    [...all, yarnrc].map((one) => pick(one)?.npmRegistryServer).findLast(Boolean);
  const main = serverOf((one) => one) ?? YARN_REGISTRY;
  const entries = [
    [main, yarnrc] as const,
    ...Object.entries(yarnrc.npmRegistries),
    ...Object.entries(yarnrc.npmScopes).map(
      ([name, entry]) => [serverOf((one) => one.npmScopes[name]) ?? main, entry] as const,
    ),
  ];
  const logins = entries.flatMap(([address, { npmAuthToken = '', npmAuthIdent = '' }]) => {
    const [token, ident] = [expand(npmAuthToken, env), expand(npmAuthIdent, env)];
    const scope = scopeOf(expand(address, env));
    if (token) return { scope, header: `Bearer ${token}` };
    return ident ? { scope, header: ident.includes(':') ? basic(ident) : `Basic ${ident}` } : [];
  });
  const secrets = entries.flatMap(([, entry]) =>
    [entry.npmAuthToken ?? [], entry.npmAuthIdent ?? []].flat(),
  );
  return settingsOf(
    { logins, addresses: entries.map(([address]) => expand(address, env)) },
    secrets,
    env,
  );
}

/** Yarn sends no request without a token where it wants one, so each keeps a stand-in. */
export function yarnrcWithoutSecrets(text: string): string {
  const settings: unknown = parseYaml(text, { schema: 'failsafe', logLevel: 'error' });
  return JSON.stringify(settings || {}, (key, value: unknown) => {
    if (YARN_SECRET.test(key)) return 'withheld';
    return typeof value === 'string' ? withoutLogins(value) : value;
  });
}
