import type { Settings } from '../../shared/project/settings';
import { homeRoot } from '../lib/home-root';
import { Home } from '../store/home';

/** From this machine's settings.json. A runtime elsewhere must not name a command that runs here. */
export function readClientSettings(): Promise<Pick<Settings, 'editor' | 'terminal' | 'theme'>> {
  return new Home(homeRoot(process.env)).readSettings();
}
