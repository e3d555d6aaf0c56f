import { LEAD } from '../../../../shared/names';
import type { TeamTool } from '../../../engines/engine';
import type { Run } from '../../run/run';
import { askUser, requestShutdown, respond, submitPlan } from './requests';
import { taskUpdate } from './task-update';
import { taskCreate, taskGet, taskList } from './tasks';
import { sendMessage, spawnTeammate, teamList } from './team';

const EVERYONE = [
  taskCreate,
  taskUpdate,
  taskList,
  taskGet,
  teamList,
  sendMessage,
  respond,
  askUser,
];

/** Each is safe to run again after a crash: what it makes is keyed to its call. */
export function teamToolsFor(run: Run, caller: string): TeamTool[] {
  const own = caller === LEAD ? [spawnTeammate, requestShutdown] : [submitPlan];
  return [...EVERYONE, ...own].map((make) => ({ ...make(run, caller), resumable: true }));
}
