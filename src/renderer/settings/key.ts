import type { InputOf } from '../../shared/contract';
import { LOCAL } from '../../shared/hosts/host-teams';
import { refreshInfo } from '../state/app';
import { callApi } from '../state/bridge';
import { toast } from '../ui/overlays/toast';

export type KeyKind = InputOf<'desktop.saveKey'>['kind'];

const KEY_SOURCES = {
  none: 'No key yet. Create one in the Claude Console, or set ANTHROPIC_API_KEY.',
  environment: 'The key comes from the environment. One entered here is used instead.',
  keyring: 'The key is saved, encrypted by your system’s keyring.',
  memory: 'This system has no keyring, so the key is kept in memory only, until you quit.',
};

/** Where a host's key comes from, in words. */
export function describeKey(host: string, source: keyof typeof KEY_SOURCES): string {
  if (host === LOCAL) return KEY_SOURCES[source];
  return {
    none: `${host} has no key. Enter one for it here, or set ANTHROPIC_API_KEY there.`,
    environment: `The key comes from the environment on ${host}. One entered here is used instead.`,
    keyring: `The key is saved by this computer’s keyring, and ${host} holds it in memory.`,
    memory: `The key is saved nowhere: ${host} holds it in memory, until Kumiki ends there.`,
  }[source];
}

export async function saveKey(host: string, kind: KeyKind, secret: string): Promise<void> {
  await callApi('desktop.saveKey', { host, kind, secret });
  toast(describeKey(host, (await refreshInfo(host)).key));
}

export async function forgetKey(host: string): Promise<void> {
  await callApi('desktop.forgetKey', { host });
  await refreshInfo(host);
}
