import { USER } from '../../../shared/names';
import type { Request, RequestOf } from '../../../shared/request';
import { modeSchema, type Member, type Mode, type TeamOptions } from '../../../shared/team';
import { takeGrant } from './grants';
import { withApproval } from '../budget/budget';
import { announceExit, retire } from '../member/retire';
import { updateMember } from '../roster';
import type { Run } from '../run/run';
import { takeCopies } from '../run/take-copies';

/** What an answer changes. Each effect may run twice, if a crash falls just after it. */
export async function takeEffect(
  run: Run,
  request: Request,
  reply: () => Promise<void>,
): Promise<void> {
  const approved = request.status === 'approved';
  const { config } = run.store;
  await takeGrant(run, request);
  await takeCopies(run, request);
  switch (request.type) {
    case 'shutdown':
      if (approved) {
        // Whoever hears of it finds the teammate's tasks already free.
        await retire(run, request.payload.name, { gently: request.answer?.by !== USER });
        await reply();
        return announceExit(run, request.payload.name);
      }
      break;
    case 'plan_approval':
      if (!approved) break;
      await updateMember(run.store, request.sender, (member) => {
        const mode = grantedMode(request, member, run.config.options);
        return { ...member, plan: { requestId: request.id, taskId: request.taskId, mode } };
      });
      break;
    case 'permission':
      if (!approved || !request.answer?.always) break;
      await config.update((team) => ({
        ...team,
        allow: [...new Set([...team.allow, ...request.payload.rules])],
      }));
      break;
    case 'budget':
      if (!approved) break;
      await config.update((team) => withApproval(team, request.payload, request.answer?.budget));
      break;
    default:
  }
  await reply();
}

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
