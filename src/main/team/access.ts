import { BUILTIN } from '../../shared/agent/engines';
import { type Effort, firstModel, resolveModel } from '../../shared/agent/models';
import { LEAD, sameName } from '../../shared/names';
import type { Settings } from '../../shared/project/settings';
import type { Member, Mode, TeamConfig, TeamOptions } from '../../shared/team';
import type { Access } from '../exec/context';
import type { Role } from '../project/context/roles';

/** The approved plan, if it covers what the member is working on now. */
function planInForce(member: Member, taskId: string | undefined): Member['plan'] {
  return member.plan?.taskId === taskId ? member.plan : undefined;
}

/** It may change nothing until a plan is approved. One that only reads has nothing to plan. */
function mustPlan(member: Member, taskId: string | undefined): boolean {
  if (member.readOnly) return false;
  return (member.planModeRequired || member.mode === 'plan') && !planInForce(member, taskId);
}

export function modeOf(member: Member, taskId: string | undefined): Mode {
  return mustPlan(member, taskId) ? 'plan' : (planInForce(member, taskId)?.mode ?? member.mode);
}

export function owesPlan(
  { members }: TeamConfig,
  name: string,
  taskId: string | undefined,
): boolean {
  return members.some((member) => member.name === name && mustPlan(member, taskId));
}

/** `taskId` is the task that the member has been told of. */
export function accessOf(config: TeamConfig, name: string, taskId: string | undefined): Access {
  const { allow, options, members } = config;
  const member = members.find((one) => one.name === name);
  if (!member) return { mode: options.mode, allow };
  const mode = modeOf(member, taskId);
  return name === LEAD ? scratchAccess(mode, allow) : { mode, allow };
}

/** The lead's and the reviewer's. Only the sandbox lets their changes be thrown away, so no mode lifts it. */
export function scratchAccess(mode: Mode, allow: string[]): Access {
  return { mode: mode === 'bypassPermissions' ? 'acceptEdits' : mode, allow, scratch: true };
}

/** As its file was at the start of the run, or else when the teammate joined. */
export function roleOf(roles: Role[], member: Member): Member['definition'] {
  if (member.name === LEAD) return undefined;
  return roles.find(({ name }) => sameName(name, member.role)) ?? member.definition;
}

export const engineOf = (member: Pick<Member, 'engine'> | undefined): string =>
  member?.engine ?? BUILTIN;

/** The engine that a new member gets, unless another is named. */
export const defaultEngine = (options: TeamOptions, name?: string): string =>
  (name === LEAD ? undefined : options.teammateEngine) ?? options.engine ?? BUILTIN;

/**
 * With no member, the teammates' model. A model's name means something only to the engine for which
 * it was given, and an outside engine for which none was given uses its own default.
 */
export function modelOf(
  { options }: Pick<TeamConfig, 'options'>,
  settings: Settings,
  member?: Pick<Member, 'name' | 'engine' | 'model'>,
): string | undefined {
  const isLead = member?.name === LEAD;
  const engine = member ? engineOf(member) : defaultEngine(options);
  // A model named for this team wins over the user's usual one for teammates.
  const named = [
    member?.model,
    !isLead && engine === defaultEngine(options) ? options.teammateModel : undefined,
    engine === defaultEngine(options, LEAD) ? options.model : undefined,
  ];
  if (engine !== BUILTIN) return named.find((name) => resolveModel(name) !== undefined);
  return firstModel(...named, isLead ? undefined : settings.teammateModel, settings.model);
}

/** By default it is as a new teammate would be. */
export function reviewerOf(options: TeamOptions): { engine: string; model?: string } {
  return { engine: options.reviewerEngine ?? defaultEngine(options), model: options.reviewerModel };
}

/** It is chosen in the same order as the model. */
export function effortOf(
  options: TeamOptions,
  settings: Settings,
  name: string,
): Effort | undefined {
  if (name === LEAD) return options.effort ?? settings.effort;
  return options.teammateEffort ?? options.effort ?? settings.teammateEffort ?? settings.effort;
}
