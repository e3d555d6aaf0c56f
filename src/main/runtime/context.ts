import type { ApiCommandName, ApiEvent, InputOf, OutputOf } from '../../shared/contract';
import type { Credentials } from '../engines/builtin/types';
import type { Home } from '../store/home';
import type { KeepAwake } from '../team/run/keep-awake';
import type { Runners } from '../team/run/runners';

/** A key that the user entered. Only the window has one. */
export interface StoredKey {
  source: 'keyring' | 'memory';
  apiKey?: string;
  authToken?: string;
}

export interface ApiOptions {
  /** How a second runner is told who holds a team, such as "the Kumiki window". */
  label: string;
  env: NodeJS.ProcessEnv;
  storedKey?: () => StoredKey | undefined;
  /** A new message or task continues a team whose run has ended. */
  wakeTeams?: boolean;
  /** Called while a team works. */
  keepAwake?: KeepAwake;
}

export type Call = <Name extends ApiCommandName>(
  name: Name,
  input: InputOf<Name>,
) => Promise<OutputOf<Name>>;

/** What the handlers share. */
export interface ApiContext extends ApiOptions {
  home: Home;
  claudeHome: string;
  /** Loaded on first use, so that a command that runs no agent starts quickly. */
  runners: () => Promise<Runners>;
  credentials: () => Promise<Credentials>;
  /** Another command, for a handler that builds on it. */
  call: Call;
  emit: (event: ApiEvent) => void;
  /** Starts a run for what the user just added, if `wakeTeams` is set and none is under way. */
  wake: (team: string) => Promise<void>;
  onDispose: (dispose: () => Promise<void> | void) => void;
}
