import { createContext, use } from 'react';
import { create } from 'zustand';
import { type HostView, LOCAL } from '../../shared/hosts/host-teams';

export const useHosts = create<{ hosts: HostView[] }>(() => ({ hosts: [] }));

/** Whose repositories, settings and key a component is about: the open team's, or its dialog's. */
export const HostContext = createContext(LOCAL);

export function useHost(): string {
  return use(HostContext);
}

export function useHostView(host: string): HostView | undefined {
  return useHosts(({ hosts }) => hosts.find(({ name }) => name === host));
}

export function isOnline(host: string, { hosts }: { hosts: HostView[] }): boolean {
  return hosts.some(({ name, state }) => name === host && state.status === 'online');
}

/** Calls `listener` each time that the host comes online. Returns the function that stops. */
export function onOnline(host: string, listener: () => void): () => void {
  return useHosts.subscribe((now, before) => {
    if (isOnline(host, now) && !isOnline(host, before)) listener();
  });
}
