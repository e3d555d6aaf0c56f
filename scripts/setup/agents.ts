/** The coding agents that the tests run: pinned, from npm, and apart from Kumiki's own packages. */
import { execa } from 'execa';
import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError } from '../../src/shared/errors';

/** A folder of test/agents/install. */
type AgentSet = 'main' | 'more';

const ROOT = join(import.meta.dirname, '../..');

export const agentsFolder = (set: AgentSet): string => join(ROOT, '.cache/agents', set);

export async function ensureAgents(set: AgentSet, say: (line: string) => void): Promise<void> {
  const [source, folder] = [join(ROOT, 'test/agents/install', set), agentsFolder(set)];
  const wanted = await readFile(join(source, 'package-lock.json'), 'utf8');
  // Written last, so that an install that was cut short is made again.
  const record = join(folder, 'installed.json');
  if (wanted === (await readFile(record, 'utf8').catch(() => ''))) return;

  say(`Installing the agents of test/agents/install/${set}…`);
  await rm(record, { force: true });
  await cp(source, folder, { recursive: true });
  // Their scripts put each binary in place. `npm ci` would want those of every platform locked.
  const npm = await execa('npm', ['install', '--ignore-scripts=false', '--no-audit', '--no-fund'], {
    cwd: folder,
    reject: false,
  });
  if (npm.failed) throw new KumikiError('not_found', `npm could not install them:\n${npm.stderr}`);
  await writeFile(record, wanted);
}
