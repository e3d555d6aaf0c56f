/** What an answer changes. Each effect may run twice, if a crash falls just after it. */
import { join } from 'node:path';
import { USER } from '../../../../shared/names';
import {
  blockedCommandSchema,
  grantTakenBy,
  isGrantOffer,
  type Request,
} from '../../../../shared/request';
import { mergeGrants } from '../../../../shared/project/sandbox';
import { copyIncluded } from '../../../git/worktree/fill';
import { exists } from '../../../store/files';
import { withApproval } from '../../budget/budget';
import { announceExit, retire } from '../../member/retire';
import { grantedMode } from '../../requests/granted-mode';
import type { LeasedTeam } from './leased-team';

/** Ends the agent of a teammate that is leaving. */
type Dismiss = (name: string, how: { agreed: boolean }) => Promise<void>;

export async function takeEffect(
  team: LeasedTeam,
  request: Request,
  reply: () => Promise<void>,
  dismiss?: Dismiss,
): Promise<void> {
  const approved = request.status === 'approved';
  const { config } = team;
  await takeGrant(team, request);
  await takeCopies(team, request);
  switch (request.type) {
    case 'shutdown':
      if (approved) {
        const { name } = request.payload;
        // Whoever hears of it finds the teammate's tasks already free.
        if (config.member(name)) {
          await dismiss?.(name, { agreed: request.answer?.by !== USER });
          await remove(team, name);
        }
        await reply();
        return announceExit(name, config, team.mailer);
      }
      break;
    case 'plan_approval':
      if (!approved) break;
      await team.config.updateMember(request.sender, (member) => {
        const mode = grantedMode(request, member, team.config.current.options);
        return { ...member, plan: { requestId: request.id, taskId: request.taskId, mode } };
      });
      break;
    case 'permission':
      if (!approved || !request.answer?.always) break;
      await config.update((stored) => ({
        ...stored,
        allow: [...new Set([...stored.allow, ...request.payload.rules])],
      }));
      break;
    case 'budget':
      if (!approved) break;
      await config.update((stored) =>
        withApproval(stored, request.payload, request.answer?.budget),
      );
      break;
    default:
  }
  await reply();
}

async function remove(team: LeasedTeam, name: string): Promise<void> {
  await retire(team.worktrees.of(name), team.board, team.config);
  team.mailer.removeReader(name);
  team.statuses.remove(name);
  team.worktrees.delete(name);
  team.activity.log({
    type: 'state',
    at: Date.now(),
    member: name,
    state: 'stopped',
    detail: 'Shut down',
  });
}

async function takeGrant(team: LeasedTeam, request: Request): Promise<void> {
  const grant = grantTakenBy(request);
  if (!grant) return;
  if (request.answer?.remember) {
    await team.inEffect.remember((kept) => ({
      ...kept,
      grants: mergeGrants(kept.grants, grant),
    }));
  } else {
    await team.config.update((stored) => ({
      ...stored,
      options: { ...stored.options, grants: mergeGrants(stored.options.grants, grant) },
    }));
  }
  if (request.type !== 'permission' || !isGrantOffer(request)) return;

  // It may have ended its turn for want of this.
  const { member, command } = blockedCommandSchema.parse(request.payload.input);
  if (!team.board.tasks.has(team.statuses.of(member)?.taskId ?? '')) return;
  const text = `The user has granted what the sandbox kept from this command, so it may work now:\n${command}`;
  await team.mailer.tell(member, `${request.id}:granted`, text);
}

/** Copies the ignored files that the user accepted. */
async function takeCopies(team: LeasedTeam, request: Request): Promise<void> {
  const { status, answer } = request;
  const copy = request.type === 'broken_check' && request.payload.copy;
  if (!copy || status !== 'approved' || answer?.by !== USER) return;
  if (!answer.accept && !answer.remember) return;
  const add = <Holder extends { copied?: string[] }>(holder: Holder): Holder => ({
    ...holder,
    copied: [...new Set([...(holder.copied ?? []), ...copy])],
  });
  if (answer.remember) {
    await team.inEffect.remember(add);
  } else {
    await team.config.update(add);
    team.config.current = add(team.config.current);
  }
  for (const { name, path } of team.worktrees.all) {
    if (!(await exists(join(path, '.git')))) continue;
    for (const text of await copyIncluded(team.branch.repo.root, path, team.inEffect.copied)) {
      team.activity.notice({ level: 'warning', member: name, text });
    }
  }
}
