import type { HostState } from '../../shared/hosts/hosts';

export function stateWord(state: HostState): string {
  if (state.status === 'offline') return state.cause === 'stopped' ? 'Stopped' : 'Offline';
  return state.status === 'online' ? 'Online' : 'Connecting…';
}
