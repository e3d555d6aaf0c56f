/** Why a host is offline, in words. */
import { KumikiError } from '../../../shared/errors';
import type { Host, HostState, OfflineCause } from '../../../shared/hosts/hosts';
import { NOT_RUNNING_EXIT, VERSION } from '../protocol';
import type { Ending } from './command';

export type Offline = Extract<HostState, { status: 'offline' }>;

/** Trying the others again cannot help, and failed logins may get the user's address banned. */
const PASSING: OfflineCause[] = ['unreachable', 'lost', 'stopped'];
/** Of Kumiki, and not of the command that leads there. */
const NOT_FOUND =
  /\b(kumiki|node)\W*(command |executable file )?(not found|no such file)|(not found|unknown command): kumiki/i;
const MOST_QUOTED = 300;

export function offline(cause: OfflineCause, message: string): Offline {
  return { status: 'offline', cause, message, retrying: PASSING.includes(cause) };
}

export const offlineError = ({ message }: Offline): KumikiError =>
  new KumikiError('offline', message);

/** The host wrote it, so it is kept short, on one line, and free of control characters. */
function quoted(text: string): string {
  const line = text.replace(/[\s\p{C}]+/gu, ' ').trim();
  return `"${line.length > MOST_QUOTED ? `…${line.slice(-MOST_QUOTED)}` : line}"`;
}

export const stopped = ({ name }: Host): Offline =>
  offline('stopped', `Kumiki is not running on ${name}: connect again to start it.`);

export const otherVersion = ({ name }: Host, version: string): Offline =>
  offline(
    'version',
    `${name} has Kumiki ${version}, which cannot speak to this one (${VERSION}): install this version there.`,
  );

export const garbled = ({ name }: Host): Offline =>
  offline(
    'protocol',
    `${name} sent what Kumiki cannot read: see that nothing else prints to its login shell.`,
  );

export const noiseWarning = ({ name }: Host, noise: string): string =>
  `The shell on ${name} prints ${quoted(noise)} before a command: make its profile print only in an interactive shell.`;

/** ssh and its like give their reasons only as text. `code` is null if it had to be ended. */
export function whyFailed(host: Host, { code, errors }: Ending, noise = ''): Offline {
  const { name, via = `ssh ${name}` } = host;
  const said = `${errors}\n${noise}`;
  if (errors.includes('HOST IDENTIFICATION HAS CHANGED')) {
    return offline(
      'host-key',
      `The host key of ${name} has changed, so it may be another machine: run "${via}" in a terminal, and follow what it says only if you know why.`,
    );
  }
  if (errors.includes('Host key verification failed')) {
    return offline(
      'host-key',
      `The host key of ${name} is not known: run "${via}" once in a terminal, and check its fingerprint.`,
    );
  }
  if (/Permission denied \(|Too many authentication failures/.test(errors)) {
    return offline(
      'login',
      `${name} refused the login: see that "${via}" works with no password, as with a key in ssh-agent.`,
    );
  }
  if (code === NOT_RUNNING_EXIT) return stopped(host);
  if ((code === 126 || code === 127 || said.includes('executable file')) && NOT_FOUND.test(said)) {
    return offline(
      'missing',
      `Kumiki is not installed on ${name}, or not on the PATH that a command gets there: install this version there.`,
    );
  }
  if (/unknown option '--(stdio|stop)'/.test(errors)) {
    return otherVersion(host, 'of an earlier version');
  }
  if (noise !== '' && (code === null || code === 0)) {
    return offline(
      'shell',
      `The shell on ${name} printed ${quoted(noise)} and did not start Kumiki: make its profile print, ask and start programs only in an interactive shell.`,
    );
  }
  const how = code === null ? 'gave no answer' : `ended with exit code ${code}`;
  const why = said.trim() === '' ? '' : `, and said ${quoted(said)}`;
  return offline('unreachable', `${name} cannot be reached: "${via}" ${how}${why}.`);
}
