/** Offers the user what the sandbox kept from a command, and carries out what they grant. */
import { SYSTEM, USER } from '../../../shared/names';
import {
  blockedCommandSchema,
  grantTakenBy,
  isGrantOffer,
  type Request,
} from '../../../shared/request';
import { type Blocked, coversGrants, mergeGrants } from '../../../shared/sandbox';
import { updateRemembered } from '../../project/remembered';
import type { Run } from '../run/run';

/** Nobody waits for the answer. Each grant is offered once a run, whoever runs into the limit. */
export async function reportBlocked(
  run: Run,
  { member, command }: { member: string; command: string },
  { why, grant }: Blocked,
): Promise<void> {
  // The user has just been asked about a domain, and said no.
  if (!grant || grant.domains) {
    run.notice({ level: 'warning', member, text: `A command of ${member}'s failed. ${why}` });
    return;
  }
  await run.requests.registry.create({
    type: 'permission',
    key: `${run.config.name} ${run.context.startedAt} ${JSON.stringify(grant)}`,
    sender: SYSTEM,
    target: USER,
    payload: { tool: 'sandbox', input: { member, command }, reason: why, rules: [], grant },
  });
}

/** It may run twice, if a crash falls just after it. */
export async function takeGrant(run: Run, request: Request): Promise<void> {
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

/** An offer needs no answer once the user has made the same grant elsewhere. */
export function withdrawGranted(run: Run): void {
  for (const request of run.requests.incidental) {
    const grant = request.type === 'permission' && request.payload.grant;
    if (grant && coversGrants(run.grants, grant)) {
      run.track(run.requests.withdraw(request.id, 'It has been granted.'));
    }
  }
}
