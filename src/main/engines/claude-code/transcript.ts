import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn } from '../../store/files';

/**
 * Those of Kumiki's input lines that Claude Code has stored in a conversation. It says that it has
 * taken one before it stores it, and has no request that tells. Undefined if the file is not found.
 */
export async function storedLines(
  claudeHome: string,
  conversation: string,
  uuids: string[],
): Promise<string[] | undefined> {
  const projects = join(claudeHome, 'projects');
  for (const project of await namesIn(projects)) {
    const bytes = await readFile(join(projects, project, `${conversation}.jsonl`)).catch(
      () => undefined,
    );
    // One that came in mid-turn is there under `source_uuid`.
    const has = (uuid: string): boolean =>
      ['uuid', 'source_uuid'].some((field) => bytes?.includes(`"${field}":"${uuid}"`));
    if (bytes) return uuids.filter(has);
  }
  return undefined;
}
