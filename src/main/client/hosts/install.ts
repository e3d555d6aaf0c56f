/** What is done to a host's Kumiki from outside it, and so works whichever version it has. */
import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzip } from 'node:zlib';
import { promisify } from 'node:util';
import { dependencies, engines, name, type, version } from '../../../../package.json';
import { KumikiError } from '../../../shared/errors';
import type { Host } from '../../../shared/hosts/hosts';
import { offlineError, whyFailed } from './causes';
import { type HostProcess, INSTALLED_IN, spawnKumiki, spawnOnHost } from './command';
import { HostList } from './list';

/** The script's own exit code, which ssh and its like do not use. */
const INSTALL_FAILED = 70;
const WAIT_MS = { stop: 2 * 60_000, install: 15 * 60_000 };

/** This module is built into a chunk, in a folder beside cli.js. */
const BUILD = join(import.meta.dirname, '..');

/** The running build, as it is: no registry need have this version. */
async function pack(build: string): Promise<Buffer> {
  const chunks = (await readdir(join(build, 'chunks'))).map((file) => `chunks/${file}`);
  const files = { 'package.json': JSON.stringify({ name, version, type, engines, dependencies }) };
  for (const path of ['cli.js', ...chunks]) {
    Object.assign(files, { [`out/main/${path}`]: await readFile(join(build, path), 'utf8') });
  }
  return promisify(gzip)(JSON.stringify(files));
}

/**
 * The shell reads all of the function before it runs it, so a link that breaks runs nothing. Each
 * build has its own folder, and the last one stays, since whatever runs it still loads files from it.
 */
function installScript(packed: Buffer): string {
  const folder = `${version}-${createHash('sha256').update(packed).digest('hex').slice(0, 8)}`;
  return `
fail() { echo "$1" >&2; exit ${INSTALL_FAILED}; }
prune() {
  for cli in ../*/out/main/cli.js; do
    grep -qsF "\${cli#..}" kumiki ../kumiki || rm -rf "\${cli%/out/main/cli.js}" || :
  done
}
install() {
  # A version manager puts Node on the PATH only in an interactive shell.
  command -v npm >/dev/null ||
    PATH=$("\${SHELL:-sh}" -ilc 'echo; printenv PATH' 2>/dev/null | grep / | tail -n 1):$PATH
  command -v npm >/dev/null && node -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major * 1000 + minor < ${leastNode()} ? 1 : 0)' ||
    fail 'Kumiki needs Node ${engines.node.replace('>=', '')} or later there, with npm.'
  (umask 077 && mkdir -p ${INSTALLED_IN}/${folder}) && cd ${INSTALLED_IN}/${folder} &&
  node --input-type=commonjs - <<'FILES' &&
const fs = require('fs'), path = require('path');
const files = JSON.parse(require('zlib').gunzipSync(Buffer.from('${packed.toString('base64')}', 'base64')));
for (const [file, text] of Object.entries(files)) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}
const quote = (text) => "'" + text.replaceAll("'", "'\\\\''") + "'";
const lines = [
  '#!/bin/sh',
  'PATH=$PATH:' + quote(path.dirname(process.execPath)),
  'exec ' + quote(process.execPath) + ' ' + quote(path.resolve('out/main/cli.js')) + ' "$@"',
];
fs.writeFileSync('kumiki', lines.join('\\n') + '\\n', { mode: 0o755 });
FILES
  npm install --ignore-scripts --no-audit --no-fund --loglevel=error &&
  prune && mv kumiki ../kumiki || fail 'The installation did not finish.'
  ../kumiki serve --stop --resume-later >/dev/null || fail 'The last version could not be stopped.'
}
install </dev/null; exit
`;
}

function leastNode(): number {
  const [major = 0, minor = 0] = engines.node.replace('>=', '').split('.').map(Number);
  return major * 1000 + minor;
}

async function finish(host: Host, { child, ended, kill }: HostProcess, ms: number): Promise<void> {
  child.stdin.end();
  child.stdout.resume();
  const timer = setTimeout(kill, ms);
  // The command has no terminal, so nothing else would end it with this process.
  process.once('exit', kill);
  const ending = await ended;
  process.off('exit', kill);
  clearTimeout(timer);
  if (ending.code === INSTALL_FAILED) {
    const said = ending.errors.trim().split('\n').slice(-8).join('\n');
    throw new KumikiError('refused', `Kumiki could not be installed on ${host.name}.\n${said}`);
  }
  if (ending.code !== 0) throw offlineError(whyFailed(host, ending));
}

/**
 * Puts this very build into the user's home there, with its libraries from the host's npm registry.
 * A server that was running ends, and the next one resumes its teams. `onOutput` gets the host's text.
 */
export async function installOn(
  host: Host,
  env: NodeJS.ProcessEnv,
  onOutput: (text: string) => void,
  build = BUILD,
): Promise<Host> {
  const script = installScript(await pack(build));
  const shell = spawnOnHost(host, ['sh'], env);
  shell.child.stdout.setEncoding('utf8').on('data', onOutput);
  shell.child.stdin.write(script);
  await finish(host, shell, WAIT_MS.install);
  await new HostList(env).markInstalled(host.name);
  return { ...host, installed: true };
}

/** Stops the host's teams, which stay stopped until they are resumed, and then its server. */
export function stopHost(host: Host, env: NodeJS.ProcessEnv): Promise<void> {
  return finish(host, spawnKumiki(host, ['serve', '--stop'], env), WAIT_MS.stop);
}
