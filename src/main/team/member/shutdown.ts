import { KumikiError } from '../../../shared/errors';
import { LEAD } from '../../../shared/names';
import type { Request } from '../../../shared/request';
import type { TeamStore } from '../../store/team-store';
import { findMember } from '../roster';

interface Asking {
  by: string;
  name: string;
  reason?: string;
  key?: string;
}

/** A teammate has at most one such request pending, and asking again gives that one. */
export async function askToShutDown(
  store: TeamStore,
  { by, name, reason, key }: Asking,
): Promise<Request> {
  const registry = store.requests;
  const earlier = key === undefined ? undefined : await registry.find(key);
  if (earlier) return earlier;
  const target = findMember(await store.config.read(), name).name;
  if (target === LEAD) {
    throw new KumikiError('refused', 'The lead stays with its team: stop the run instead.');
  }
  const pending = (await registry.list()).find(
    (one) => one.type === 'shutdown' && one.status === 'pending' && one.payload.name === target,
  );
  return (
    pending ??
    registry.create({
      type: 'shutdown',
      key,
      sender: by,
      target,
      payload: { name: target, reason },
    })
  );
}
