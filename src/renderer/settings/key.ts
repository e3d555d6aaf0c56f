import type { InputOf } from '../../shared/contract';
import { refreshInfo } from '../state/app';
import { callApi } from '../state/bridge';
import { toast } from '../ui/overlays/toast';

export type KeyKind = InputOf<'desktop.saveKey'>['kind'];

/** Where the key comes from, in words. */
export const KEY_SOURCES = {
  none: 'No key yet. Create one in the Claude Console, or set ANTHROPIC_API_KEY.',
  environment: 'The key comes from the environment. One entered here is used instead.',
  keyring: 'The key is saved, encrypted by your system’s keyring.',
  memory: 'This system has no keyring, so the key is kept in memory only, until you quit.',
};

export async function saveKey(host: string, kind: KeyKind, secret: string): Promise<void> {
  await callApi('desktop.saveKey', { host, kind, secret });
  toast(KEY_SOURCES[(await refreshInfo(host)).key]);
}

export async function forgetKey(host: string): Promise<void> {
  await callApi('desktop.forgetKey', { host });
  await refreshInfo(host);
}
