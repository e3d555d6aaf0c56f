/**
 * Whether the sandbox is why a command failed. Its output only says where to look: each symptom is
 * checked against this machine, and never by connecting to anything.
 */
import type { Stats } from 'node:fs';
import { access, constants, readFile, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import {
  type Blocked,
  type SandboxGrants,
  someGrantsSchema,
} from '../../../shared/project/sandbox';
import { exactOutsideRules, heldBack } from '../script/outside';
import { followLinks, holdsPath } from '../../lib/paths';
import { scriptOnlyReads } from '../script/read-only';
import { parseScript } from '../script/script';
import type { CommandEnd } from '../shell/shell';
import { symptomsOf, type Symptoms } from './symptoms';
import { type Bounds, isSafeToOffer, withTilde } from './write-grants';

export interface Failure extends CommandEnd {
  bounds: Bounds;
  grants: SandboxGrants;
  /** The folders that it could write to. */
  writable: string[];
  /** The domains that the sandbox turned away while it ran. */
  refused: { domain: string; byRule: boolean }[];
  /** The port for its own server, which may just not be up. */
  ownPort?: number;
}

/** Whoever reaches one of these can run programs as the user: ssh, Docker, X11, debuggers. */
const CONTROL_PORTS = [22, 2375, 2376, 6000, 6001, 9222, 9229];
const CONTAINER_TOOLS = /(^|\/)(docker|docker-compose|podman|podman-compose|nerdctl)$/;
const HOLDS_KEYS = /ssh|gpg|gnupg|keyring|kumiki-/i;

/**
 * The code 0 may be that of a later command, as in `npm test | tail`. But a line that only reads
 * may just be showing an error from another time, as `cat log | tail` does.
 */
export function mayHaveFailed({ command, exitCode }: CommandEnd): boolean {
  if (exitCode !== 0) return exitCode !== null;
  return /[|;\n]/.test(command.trim()) && !scriptOnlyReads(parseScript(command));
}

export async function whyBlocked(failure: Failure): Promise<Blocked | undefined> {
  // Unless it is known to have failed, the error itself must name what it could not reach.
  const isKnown = failure.exitCode !== 0;
  const symptoms = symptomsOf(failure.command, failure.output, process.platform, isKnown);
  for (const look of [port, socket, folder, domain, nesting, hiddenFile]) {
    const found = await look(failure, symptoms);
    if (!found) continue;
    // What cannot be stored as a grant, such as a path with a line break, is not offered.
    const grant = someGrantsSchema.safeParse(found.grant).data;
    return sharedLine(failure) ?? { why: found.why, grant };
  }
  return isKnown ? sharedLine(failure) : undefined;
}

type Look = (
  failure: Failure,
  symptoms: Symptoms,
) => Promise<Blocked | undefined> | Blocked | undefined;

const sharedLine = ({ command, grants }: Failure): Blocked | undefined => {
  const held = heldBack(command, grants.outside);
  if (held === undefined) return undefined;
  return {
    why: `"${held}" ran in the sandbox. It runs outside only as a command of its own, with no pipe, redirection or variable.`,
  };
};

/** On macOS there is no such file, and the sandbox shares the machine's loopback. */
async function listeningPorts(): Promise<number[]> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  const listening = tables.join('').matchAll(/^ *\d+: \w+:(\w{4}) \w+:0000 0A /gm);
  return [...listening].map(([, hex = '']) => parseInt(hex, 16));
}

const port: Look = async ({ grants, ownPort }, { ports }) => {
  const closed = ports.filter((one) => one !== ownPort && !grants.ports.includes(one));
  if (closed.length === 0) return undefined;
  const listening = await listeningPorts();
  const found = closed.filter((one) => listening.includes(one));
  if (found.length === 0) return undefined;
  const offered = found.filter((one) => !CONTROL_PORTS.includes(one));
  return {
    why: `The sandbox kept it from local port ${found.join(' and ')}, on which a server of this machine listens.`,
    grant: offered.length > 0 ? { ports: offered } : undefined,
  };
};

function outside(command: string, culprit?: RegExp): Blocked['grant'] {
  const rules = exactOutsideRules(command, culprit);
  return rules.length > 0 ? { outside: rules } : undefined;
}

const statOf = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);

const socket: Look = async ({ command, writable }, { sockets }) => {
  for (const path of sockets) {
    const real = await followLinks(path);
    if (writable.some((own) => holdsPath(own, real)) || !(await statOf(real))?.isSocket()) continue;
    const why = `The sandbox kept it from ${path}, a socket of this machine.`;
    const database = /\.s\.PGSQL\.(\d+)$/.exec(path)?.[1];
    if (database) {
      const advice = `Have it connect to localhost:${database} instead, as with PGHOST=localhost.`;
      return { why: `${why} ${advice}`, grant: { ports: [Number(database)] } };
    }
    const holdsKeys = HOLDS_KEYS.test(real.split('/').slice(-2).join('/'));
    return { why, grant: holdsKeys ? undefined : outside(command, CONTAINER_TOOLS) };
  }
  return undefined;
};

const folder: Look = async ({ bounds, writable }, { unwritable }) => {
  for (const { path, isFolder } of unwritable) {
    const real = await followLinks(resolve(path));
    if (writable.some((own) => holdsPath(own, real))) continue;
    let [existing, missing] = [real, real];
    while (!(await statOf(existing))?.isDirectory()) {
      [existing, missing] = [dirname(existing), existing];
    }
    // Otherwise it would fail without the sandbox too.
    const isUsers = await access(existing, constants.W_OK).then(
      () => true,
      () => false,
    );
    if (!isUsers) continue;
    const wanted = missing !== real || isFolder ? missing : existing;
    const why = `The sandbox kept it from writing to ${withTilde(real, bounds.userHome)}.`;
    if (!(await isSafeToOffer(wanted, bounds))) return { why };
    return { why, grant: { write: [withTilde(wanted, bounds.userHome)] } };
  }
  return undefined;
};

/** One proxy serves the whole team, so the output must show that the refusal was this command's. */
const domain: Look = ({ refused, output }, { refusedByProxy }) => {
  const found =
    refused.find((one) => output.includes(one.domain)) ?? (refusedByProxy ? refused[0] : undefined);
  if (!found) return undefined;
  if (found.byRule) return { why: `A deny rule kept it from ${found.domain}.` };
  return { why: `The sandbox kept it from ${found.domain}.`, grant: { domains: [found.domain] } };
};

const nesting: Look = ({ command }, { nests }) => {
  if (!nests) return undefined;
  return {
    why: 'It starts a sandbox of its own, which cannot be done inside this one.',
    grant: outside(command),
  };
};

const hiddenFile: Look = async ({ bounds }, { unreadable }) => {
  for (const path of unreadable.map((one) => resolve(one))) {
    if (bounds.secrets.some((secret) => holdsPath(secret, path)) && (await statOf(path))) {
      const name = withTilde(path, bounds.userHome);
      return { why: `The sandbox hides ${name}, which holds credentials or is denied by a rule.` };
    }
  }
  return undefined;
};
