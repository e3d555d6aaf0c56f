import { join } from 'node:path';
import { sortedNames } from '../files';

/** Where an organisation puts its policy for Claude Code. */
export function managedDir(): string {
  const usual =
    process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
  return process.env.KUMIKI_MANAGED_DIR ?? usual;
}

/** The same policy as a macOS profile, which Kumiki does not read. */
export const MANAGED_PROFILE = '/Library/Managed Preferences/com.anthropic.claudecode.plist';

/** A later one wins over an earlier one. */
export async function managedSettingsFiles(): Promise<string[]> {
  const parts = join(managedDir(), 'managed-settings.d');
  const names = (await sortedNames(parts)).filter((name) => /^[^.].*\.json$/s.test(name));
  return [join(managedDir(), 'managed-settings.json'), ...names.map((name) => join(parts, name))];
}
