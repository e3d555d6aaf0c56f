import type { Mode } from '../../shared/team';

export const MODE_LABELS: Record<Mode, string> = {
  plan: 'Plan first',
  default: 'Ask before changes',
  acceptEdits: 'Accept edits',
  bypassPermissions: 'Bypass permissions',
};

/** `8s`, `4m`, `1h 20m`, `3d`. */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds}s`;
  if (hours === 0) return `${minutes}m`;
  if (hours >= 24) return `${Math.floor(hours / 24)}d`;
  return minutes % 60 === 0 ? `${hours}h` : `${hours}h ${minutes % 60}m`;
}

export function formatAgo(at: number, now: number): string {
  return now - at < 60_000 ? 'just now' : `${formatDuration(now - at)} ago`;
}

let clock: Intl.DateTimeFormat | undefined;
let calendar: Intl.DateTimeFormat | undefined;

export const isToday = (at: number): boolean =>
  new Date(at).toDateString() === new Date().toDateString();

export function formatDay(at: number): string {
  calendar ??= new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
  return calendar.format(at);
}

/** The time of day, as the user's system writes it, and the day unless that is today. */
export function formatClock(at: number): string {
  clock ??= new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
  return isToday(at) ? clock.format(at) : `${formatDay(at)}, ${clock.format(at)}`;
}

/** The last part of a path. */
export function baseName(path: string): string {
  return path.split('/').findLast(Boolean) ?? path;
}

/**
 * The runtime's words are for the command line too, so it puts a flag or a command in brackets after
 * words that are whole without it. The window leaves those out.
 */
export const withoutFlags = (text: string): string =>
  text.replaceAll(/ \((--[a-z]|kumiki )[^()]*\)/g, '');
