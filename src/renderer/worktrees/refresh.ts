import { useEffect, useState } from 'react';
import { onEvent } from '../state/bridge';
import { useTeam } from '../state/team';

/** Inspecting every worktree is real work, and a busy team changes many times a second. */
const PAUSE_MS = 1000;

const listeners = new Set<() => void>();

/** Runs work that changes the repository. All that shows it is then read again, even on failure. */
export function changing<T>(work: Promise<T>): Promise<T> {
  return work.finally(() => listeners.forEach((listener) => listener()));
}

/** Reloads after `changing`, and when the user comes back from another program. */
export function useReloadOnChange(reload: () => void): void {
  useEffect(() => {
    listeners.add(reload);
    window.addEventListener('focus', reload);
    return () => {
      listeners.delete(reload);
      window.removeEventListener('focus', reload);
    };
  }, [reload]);
}

/** Each takes a listener, and gives the function that stops it. */
const SOURCES = {
  git: [(listener: () => void) => onEvent('repo', listener)],
  trash: [(listener: () => void) => onEvent('repo', ({ trash }) => trash && listener())],
  /** A teammate's edits reach no file of git's. */
  work: [(listener: () => void) => onEvent('repo', listener), useTeam.subscribe],
};

/** As `useReloadOnChange`, and also soon after others' changes, never while a load is under way. */
export function useFollow(
  source: keyof typeof SOURCES,
  { reload, loading }: { reload: () => void; loading: boolean },
): void {
  const [isStale, setStale] = useState(false);
  useReloadOnChange(reload);
  useEffect(() => {
    const stops = SOURCES[source].map((listen) => listen(() => setStale(true)));
    return () => stops.forEach((stop) => stop());
  }, [source]);
  useEffect(() => {
    if (loading || !isStale) return;
    const timer = setTimeout(() => {
      setStale(false);
      // A hidden window catches up when it gets the focus.
      if (!document.hidden) reload();
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [isStale, loading, reload]);
}
