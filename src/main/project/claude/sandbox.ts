/** Claude Code's `sandbox` setting, in the terms of Kumiki's own. */
import { isAbsolute, join, posix } from 'node:path';
import { z } from 'zod';
import { type SomeGrants, someGrantsSchema } from '../../../shared/project/sandbox';

const list = z.array(z.string()).default([]);
const flag = z.boolean().optional();

const filesystem = { allowWrite: list, denyWrite: list, denyRead: list, allowRead: list };
const network = {
  allowedDomains: list,
  deniedDomains: list,
  allowLocalPorts: z.array(z.number()).default([]),
  strictAllowlist: flag,
  allowManagedDomainsOnly: flag,
};
const fields = {
  enabled: flag,
  failIfUnavailable: flag,
  allowUnsandboxedCommands: flag,
  excludedCommands: list,
  filesystem: z.looseObject(filesystem).prefault({}),
  network: z.looseObject(network).prefault({}),
};
export const claudeSandboxSchema = z.looseObject(fields).prefault({});
export type ClaudeSandbox = z.infer<typeof claudeSandboxSchema>;

/** Kumiki's modes decide what asks, and its sandbox lets commands listen. */
const NO_CONCERN = ['autoAllowBashIfSandboxed', 'ignoreViolations', 'allowLocalBinding'];

/** Each is a full path, starts with `~/`, or is relative to the repository. */
export interface PathLimits {
  denyRead: string[];
  /** Exceptions to `denyRead`. */
  allowRead: string[];
  denyWrite: string[];
}

export interface ConvertedSandbox {
  grants: SomeGrants;
  paths: PathLimits;
  denyRules: string[];
}

/** Relative paths start at `base`: a folder of the repository, or else a full path. */
export function convertSandbox(
  sandbox: ClaudeSandbox,
  base: string,
  ignore: (what: string) => void,
): ConvertedSandbox {
  for (const [prefix, given, known] of [
    ['sandbox', sandbox, fields],
    ['sandbox.filesystem', sandbox.filesystem, filesystem],
    ['sandbox.network', sandbox.network, network],
  ] as const) {
    for (const [key, value] of Object.entries(given)) {
      if (value && !(key in known) && !NO_CONCERN.includes(key)) ignore(`${prefix}.${key}`);
    }
  }

  const pathsOf = (kind: keyof typeof filesystem): string[] =>
    sandbox.filesystem[kind].map((path) => {
      const whole = /^(\/|~\/|~$)/.test(path) ? posix.normalize(path) : posix.join(base, path);
      return whole.replace(/(?<=.)(\/\*\*|\/)$/, '').replace(/^~$/, '~/');
    });
  const grantable = <T>(kind: keyof SomeGrants, key: string, values: T[]): T[] =>
    values.filter((value) => {
      const { success } = someGrantsSchema.safeParse({ [kind]: [value] });
      if (!success) ignore(`${JSON.stringify(value)} in sandbox.${key}`);
      return success;
    });
  // A worktree is writable as it is.
  const beyond = pathsOf('allowWrite').filter((path) => /^(\/|~\/|\.\.)/.test(path));
  const isPattern = (path: string): boolean => /[*?[]/.test(path);
  const denyWrite = pathsOf('denyWrite');
  return {
    grants: {
      write: grantable('write', 'filesystem.allowWrite', beyond),
      outside: grantable('outside', 'excludedCommands', sandbox.excludedCommands),
      domains: grantable('domains', 'network.allowedDomains', sandbox.network.allowedDomains),
      ports: grantable('ports', 'network.allowLocalPorts', sandbox.network.allowLocalPorts),
    },
    paths: {
      denyRead: pathsOf('denyRead'),
      allowRead: pathsOf('allowRead'),
      denyWrite: denyWrite.filter((path) => !isPattern(path)),
    },
    denyRules: [
      ...sandbox.network.deniedDomains.map((domain) => `WebFetch(domain:${domain})`),
      // On Linux the sandbox's library passes over a pattern in `denyWrite`.
      ...denyWrite
        .filter(isPattern)
        .map((path) => `Edit(${path.startsWith('~/') ? '' : '/'}${path})`),
    ],
  };
}

/** A path of the repository is meant in each of `checkouts`. */
export function resolvePaths(paths: string[], userHome: string, checkouts: string[]): string[] {
  return paths.flatMap((path) => {
    if (path.startsWith('~/')) return join(userHome, path.slice(2));
    return isAbsolute(path) ? path : checkouts.map((checkout) => join(checkout, path));
  });
}
