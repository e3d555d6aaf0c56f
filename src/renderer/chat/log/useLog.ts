import { useEffect, useMemo } from 'react';
import { createStore, type StoreApi, useStore } from 'zustand';
import type { OutputOf } from '../../../shared/contract';
import { messageOf } from '../../../shared/errors';
import type { LogEntry } from '../../../shared/agent/log';
import { hostOf } from '../../../shared/hosts/host-teams';
import { callApi, onEvent } from '../../state/bridge';
import { onOnline } from '../../state/hosts';

interface Log {
  entries: LogEntry[];
  /** Where the page before starts: null at the start of the log, absent until the first is in. */
  before?: string | null;
  problem?: string;
  /** Starts following the log, and returns the function that stops. */
  watch: () => () => void;
  loadEarlier: () => Promise<void>;
  /** Answers with the whole log. */
  loadAll: () => Promise<LogEntry[]>;
}

const BULK_PAGE = 2_000;

/** A page and an event can hold the same entry. */
function joined(earlier: LogEntry[], later: LogEntry[]): LogEntry[] {
  return [...new Map([...earlier, ...later].map((entry) => [entry.id, entry])).values()];
}

function createLog(team: string, member: string): StoreApi<Log> {
  return createStore<Log>((set, get) => {
    let opening: Promise<void> | undefined;
    let reading: Promise<void> | undefined;

    function prepend(page: OutputOf<'log.read'>): void {
      set({ before: page.before, entries: joined(page.entries, get().entries) });
    }

    function readPage(limit?: number): Promise<void> {
      const { before } = get();
      if (!before) return Promise.resolve();
      reading ??= callApi('log.read', { team, member, before, limit })
        .then(prepend)
        .finally(() => (reading = undefined));
      return reading;
    }

    return {
      entries: [],
      watch() {
        const stop = onEvent('log', (event) => {
          if (event.team !== team || event.member !== member) return;
          set({ entries: joined(get().entries, event.entries) });
        });
        const open = (): void => {
          set({ problem: undefined });
          opening = callApi('log.watch', { team, member }).then(prepend, (error: unknown) =>
            set({ problem: messageOf(error) }),
          );
        };
        open();
        const stopWaiting = onOnline(hostOf(team), () => get().problem !== undefined && open());
        return () => {
          stopWaiting();
          stop();
          // A team that is gone has no watch left to end.
          callApi('log.unwatch', { team, member }).catch(() => undefined);
        };
      },
      loadEarlier: () => readPage(),
      async loadAll() {
        await opening;
        while (get().before) await readPage(BULK_PAGE);
        return get().entries;
      },
    };
  });
}

export function useLog(team: string, member: string): Log {
  const store = useMemo(() => createLog(team, member), [team, member]);
  useEffect(() => store.getState().watch(), [store]);
  return useStore(store);
}
