import { create } from 'zustand';
import { onEvent } from '../../state/bridge';
import { applyDelta, type Live, NOTHING_LIVE } from './live';

const useLives = create<Record<string, Live>>(() => ({}));
const liveKey = (team: string, member: string): string => `${team}\n${member}`;

/** Listens from the start, so that a log opened in the middle of a reply shows all of it. */
export function watchDeltas(): void {
  onEvent('delta', ({ team, member, delta }) => {
    const key = liveKey(team, member);
    useLives.setState((lives) => ({ [key]: applyDelta(lives[key] ?? NOTHING_LIVE, delta) }));
  });
}

export function useLive<T>(team: string, member: string, select: (live: Live) => T): T {
  return useLives((lives) => select(lives[liveKey(team, member)] ?? NOTHING_LIVE));
}
