import { failedWith, KumikiError } from '../../../shared/errors';
import { LEAD, USER } from '../../../shared/names';
import type { Request } from '../../../shared/request';
import type { TeamStore } from '../../store/team-store';
import type { Changes } from '../changes';
import type { LiveConfig } from '../live-config';
import type { Requests } from '../requests/requests';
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

interface Stopping {
  store: TeamStore;
  config: LiveConfig;
  requests: Requests;
  changes: Changes;
  background: { signal: AbortSignal };
}

/** A shutdown request that the user answers in the teammate's place. */
export async function forceStop(name: string, team: Stopping): Promise<void> {
  const { store, config, requests, changes } = team;
  const { signal } = team.background;
  try {
    const { id } = await askToShutDown(store, { by: USER, name });
    const request = await store.requests.answer({ id, by: USER, answer: { approve: true } });
    await requests.wait(request, signal);
  } catch (error) {
    // It may have agreed just now, or a process that died may have begun on this order.
    const hasLeft = (): boolean => !config.member(name);
    const isSettled = hasLeft() || requests.isLeaving(name);
    if (!isSettled || !failedWith(error, 'not_found', 'refused')) throw error;
    await changes.until(hasLeft, signal);
  }
}
