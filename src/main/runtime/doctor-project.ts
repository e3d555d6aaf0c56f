import { ignoredIn, readClaudeFiles } from '../project/claude/files';
import { projectFolder } from '../project/folder';
import { readProject, readRoles } from '../project/settings';
import { readSkills } from '../project/context/skills';
import { openAndRecover } from '../git/open';
import type { Home } from '../store/home';

/**
 * What a run would be warned of in the settings that count at `path`. Outside a repository, those
 * are the user's and the organisation's.
 */
export async function settingsWarnings(
  { home, claudeHome }: { home: Home; claudeHome: string },
  path: string | undefined,
): Promise<string[]> {
  const repo = path === undefined ? undefined : await openAndRecover(path).catch(() => undefined);
  if (path === undefined || !repo) {
    const problems: string[] = [];
    const files = await readClaudeFiles({ claudeHome }, problems);
    return [...problems, ...(await ignoredIn(files))];
  }
  const where = { home, claudeHome, repo: repo.root, folder: await projectFolder(repo.root, path) };
  const read = await Promise.all([readProject(where), readRoles(where), readSkills(where)]);
  return read.flatMap(({ problems }) => problems);
}
