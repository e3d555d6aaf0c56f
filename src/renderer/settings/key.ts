import type { InputOf } from '../../shared/contract';
import { refreshInfo, useApp } from '../state/app';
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

export async function saveKey(kind: KeyKind, secret: string): Promise<void> {
  await callApi('desktop.saveKey', { kind, secret });
  await refreshInfo();
  toast(KEY_SOURCES[useApp.getState().info?.key ?? 'none']);
}

export async function forgetKey(): Promise<void> {
  await callApi('desktop.forgetKey', {});
  await refreshInfo();
}
