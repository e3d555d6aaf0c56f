import type { Home } from '../store/home';

/** Where the user's settings are, and the variables that their commands start from. */
export interface UserEnvironment {
  home: Home;
  claudeHome: string;
  env: NodeJS.ProcessEnv;
}
