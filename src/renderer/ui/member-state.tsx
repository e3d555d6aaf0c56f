import type { ReactNode } from 'react';
import type { MemberState } from '../../shared/activity';
import { formatDuration } from './format';
import { useNow } from './hooks/useNow';

export const stateWord = (state: MemberState): string =>
  state.charAt(0).toUpperCase() + state.slice(1);

/** `in 8s`, and then `now`. */
export function Countdown({ to }: { to: number }): ReactNode {
  const left = to - useNow(500);
  return left > 0 ? `in ${formatDuration(Math.ceil(left / 1000) * 1000)}` : 'now';
}
