import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { Trust } from '../../shared/contract/app';
import { sha256 } from '../lib/digest';
import { readJson, writeJson } from '../store/files';
import type { Home } from '../store/home';
import type { McpServer } from './mcp-servers';

const grantSchema = z.object({ repo: z.string(), digest: z.string() });

/** A short name for a repository, for the files that Kumiki keeps about it. */
export const repoKey = async (repo: string): Promise<string> =>
  sha256(await realpath(repo)).slice(0, 24);

export const trustDir = (home: Home): string => join(home.root, 'trust');

const grantPath = async (home: Home, repo: string): Promise<string> =>
  join(trustDir(home), `${await repoKey(repo)}.json`);

/**
 * The digest covers exactly what the user is shown, so each item's text must tell all. A grant for
 * any of `folders` will do: that of the root holds in a sub-folder that adds nothing to it. So
 * does a grant for `wider`, the same items with the servers that the user has turned off.
 */
export async function trustOf(
  home: Home,
  folders: string[],
  items: Trust['items'],
  wider: Trust['items'],
): Promise<Trust> {
  const digest = sha256(JSON.stringify(items));
  if (items.length === 0) return { trusted: true, digest, items };
  // A grant that cannot be read is no grant, and trusting again replaces it.
  const grants = await Promise.all(
    folders.map((folder) =>
      grantPath(home, folder)
        .then((path) => readJson(path, grantSchema))
        .catch(() => undefined),
    ),
  );
  const digests = [digest, sha256(JSON.stringify(wider))];
  return { trusted: grants.some((grant) => digests.includes(grant?.digest ?? '')), digest, items };
}

export async function grantTrust(home: Home, repo: string, digest: string): Promise<void> {
  await home.makeRoot();
  await writeJson(await grantPath(home, repo), { repo, digest });
}

export function describeServer(name: string, server: McpServer): string {
  const word = (text: string): string => (/^[^\s"]+$/.test(text) ? text : JSON.stringify(text));
  const pairs = (record: Record<string, string>): string[] =>
    Object.entries(record).map(([key, value]) => `${word(key)}=${word(value)}`);
  const words =
    server.type === 'stdio'
      ? [...pairs(server.env), ...[server.command, ...server.args].map(word)]
      : [word(server.url), ...pairs(server.headers)];
  return `${name} (${server.type}): ${words.join(' ')}`;
}
