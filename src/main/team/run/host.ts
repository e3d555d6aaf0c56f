import type { CostOf } from '../../../shared/agent/usage';
import type { TeamConfig } from '../../../shared/team';
import type { EngineSource, EngineTeam } from '../../engines/engine';
import type { Home } from '../../store/home';
import type { KeepAwake } from './keep-awake';

/** What the process gives to the teams that it runs. */
export interface Host {
  home: Home;
  claudeHome: string;
  env: NodeJS.ProcessEnv;
  label: string;
  keepAwake?: KeepAwake;
  enginesFor: (team: EngineTeam, config: TeamConfig) => EngineSource;
  costOf: CostOf;
}
