import { LEAD, SYSTEM, USER } from '../../../shared/names';
import { MEMBER_COLORS } from '../../../shared/team';

/** A member's colour as a CSS value. One that has none of ours gets one by its name. */
export function memberColor(name: string, color?: string): string {
  if ([LEAD, USER, SYSTEM, 'Kumiki'].includes(name)) return 'var(--member-neutral)';
  if (color !== undefined && MEMBER_COLORS.includes(color)) return `var(--member-${color})`;
  const sum = Array.from(name).reduce((total, letter) => total + (letter.codePointAt(0) ?? 0), 0);
  return `var(--member-${MEMBER_COLORS[sum % MEMBER_COLORS.length] ?? 'neutral'})`;
}
