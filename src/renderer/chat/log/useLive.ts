import { useEffect } from 'react';
import { create } from 'zustand';
import { applyDelta, NOTHING_LIVE } from '../../../shared/agent/live';
import type { Live } from '../../../shared/agent/log';
import { callApi, onEvent } from '../../state/bridge';

const useLives = create<Record<string, Live>>(() => ({}));
const liveKey = (team: string, member: string): string => `${team}\n${member}`;

/** How many components show each member's output. */
const readers = new Map<string, number>();

export function watchDeltas(): void {
  onEvent('delta', ({ team, member, delta }) => {
    const key = liveKey(team, member);
    useLives.setState((lives) => ({ [key]: applyDelta(lives[key] ?? NOTHING_LIVE, delta) }));
  });
}

/** Without a stream, a reply still shows once it is whole, so a failure here is not shown. */
function watchStream(team: string, member: string): () => void {
  const key = liveKey(team, member);
  const before = readers.get(key);
  readers.set(key, (before ?? 0) + 1);
  if (before === undefined) callApi('stream.watch', { team, member }).catch(() => undefined);
  return () => {
    readers.set(key, (readers.get(key) ?? 1) - 1);
    // Later, since one row often takes another's place.
    setTimeout(() => {
      if (readers.get(key) !== 0) return;
      readers.delete(key);
      useLives.setState({ [key]: NOTHING_LIVE });
      callApi('stream.unwatch', { team, member }).catch(() => undefined);
    });
  };
}

export function useLive<T>(team: string, member: string, select: (live: Live) => T): T {
  useEffect(() => watchStream(team, member), [team, member]);
  return useLives((lives) => select(lives[liveKey(team, member)] ?? NOTHING_LIVE));
}
