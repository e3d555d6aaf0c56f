import type { Mode } from '../../shared/team';
import { requireAllowedMode } from '../project/claude/restrictions';
import { readProject } from '../project/settings';
import type { Home } from '../store/home';
import type { TeamStore } from '../store/team-store';

/** Refuses a mode that Claude Code's settings have turned off for this team's project. */
export async function requireModeFor(
  { home, claudeHome }: { home: Home; claudeHome: string },
  store: TeamStore,
  mode: Mode | undefined,
): Promise<void> {
  if (mode !== 'bypassPermissions') return;
  const { repo, folder } = await store.config.read();
  requireAllowedMode(mode, (await readProject({ home, claudeHome, repo, folder })).restrictions);
}
