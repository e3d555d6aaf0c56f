import { USER } from '../../../shared/names';
import type { RequestOf } from '../../../shared/request';
import { modeSchema, type Member, type Mode, type TeamOptions } from '../../../shared/team';

const power = (mode: Mode): number => modeSchema.options.indexOf(mode);

/** An agent can grant no more than the user gave the team, or this teammate. */
export function grantedMode(
  { answer }: RequestOf<'plan_approval'>,
  member: Member,
  team: TeamOptions,
): Mode {
  const wanted = answer?.permissionMode ?? (member.mode === 'plan' ? 'acceptEdits' : member.mode);
  if (answer?.by === USER || wanted === member.mode) return wanted;
  const limits = member.mode === 'plan' ? [team.mode] : [team.mode, member.mode];
  return limits.reduce((least, mode) => (power(mode) < power(least) ? mode : least), wanted);
}
