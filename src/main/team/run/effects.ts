/** What an answer changes. Each effect may run twice, if a crash falls just after it. */
import { join } from 'node:path';
import { USER } from '../../../shared/names';
import {
  blockedCommandSchema,
  grantTakenBy,
  isGrantOffer,
  type Request,
} from '../../../shared/request';
import { mergeGrants } from '../../../shared/sandbox';
import { copyIncluded } from '../../git/worktree/fill';
import { updateRemembered } from '../../project/remembered';
import { exists } from '../../store/files';
import { withApproval } from '../budget/budget';
import { announceExit, retire } from '../member/retire';
import { grantedMode } from '../requests/granted-mode';
import { updateMember } from '../roster';
import type { Run } from './run';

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
        await remove(run, request.payload.name, { agreed: request.answer?.by !== USER });
        await reply();
        return announceExit(request.payload.name, run.liveConfig, run.mailer);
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

async function remove(run: Run, name: string, how: { agreed: boolean }): Promise<void> {
  if (!run.liveConfig.member(name)) return;
  await run.members.get(name)?.leave(how);
  await retire(run.worktrees.of(name), run.board, run.liveConfig);
  run.members.delete(name);
  run.statuses.remove(name);
  run.worktrees.delete(name);
  run.activity.log({
    type: 'state',
    at: Date.now(),
    member: name,
    state: 'stopped',
    detail: 'Shut down',
  });
}

async function takeGrant(run: Run, request: Request): Promise<void> {
  const grant = grantTakenBy(request);
  if (!grant) return;
  const { host, repo, sources } = run.context;
  if (request.answer?.remember) {
    await updateRemembered(host.home, repo.root, (kept) => ({
      ...kept,
      grants: mergeGrants(kept.grants, grant),
    }));
    await sources.refresh();
  } else {
    await run.store.config.update((team) => ({
      ...team,
      options: { ...team.options, grants: mergeGrants(team.options.grants, grant) },
    }));
  }
  if (request.type !== 'permission' || !isGrantOffer(request)) return;

  // It may have ended its turn for want of this.
  const { member, command } = blockedCommandSchema.parse(request.payload.input);
  if (!run.members.get(member)?.assignment.toldTask) return;
  const text = `The user has granted what the sandbox kept from this command, so it may work now:\n${command}`;
  await run.tell(member, `${request.id}:granted`, text);
}

/** Copies the ignored files that the user accepted. */
async function takeCopies(run: Run, request: Request): Promise<void> {
  const { status, answer } = request;
  const copy = request.type === 'broken_check' && request.payload.copy;
  if (!copy || status !== 'approved' || answer?.by !== USER) return;
  if (!answer.accept && !answer.remember) return;
  const { host, repo, sources } = run.context;
  const add = <Holder extends { copied?: string[] }>(holder: Holder): Holder => ({
    ...holder,
    copied: [...new Set([...(holder.copied ?? []), ...copy])],
  });
  if (answer.remember) {
    await updateRemembered(host.home, repo.root, add);
    await sources.refresh();
  } else {
    await run.store.config.update(add);
    run.config = add(run.config);
  }
  for (const { name, path } of run.worktrees.all) {
    if (!(await exists(join(path, '.git')))) continue;
    for (const text of await copyIncluded(repo.root, path, run.copied)) {
      run.notice({ level: 'warning', member: name, text });
    }
  }
}
