import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { KeyStore } from '../../../src/main/desktop/key-store';
import { Log } from '../../../src/main/desktop/log';
import { scratch } from '../../support/scratch';

// A test machine has no keyring, so this stands for the system's.
const keyring = vi.hoisted(() => ({ backend: '' }));
vi.mock('electron', () => ({
  safeStorage: {
    isEncryptionAvailable: () => keyring.backend !== '',
    getSelectedStorageBackend: () => keyring.backend,
    encryptString: (text) => Buffer.from(text).reverse(),
    decryptString: (bytes) => Buffer.from(bytes).reverse().toString(),
  },
}));

let folder, log;
beforeEach(() => {
  keyring.backend = 'gnome_libsecret';
  folder = scratch();
  log = new Log(join(scratch(), 'kumiki.log'));
});

test('a key outlives the process, encrypted, until it is forgotten', async () => {
  await (await KeyStore.open(folder, log)).save({ apiKey: 'sk-secret' });
  expect(readFileSync(join(folder, 'key'), 'utf8')).not.toContain('sk-secret');

  const store = await KeyStore.open(folder, log);
  expect(store.current).toEqual({ apiKey: 'sk-secret', source: 'keyring' });
  await store.forget();
  expect([store.current, readdirSync(folder)]).toEqual([undefined, []]);
});

test('with no keyring a new key stays in memory, and the old one is removed', async () => {
  const store = await KeyStore.open(folder, log);
  await store.save({ apiKey: 'sk-old' });
  keyring.backend = '';
  await store.save({ authToken: 'new' });
  expect([store.current, readdirSync(folder)]).toEqual([
    { authToken: 'new', source: 'memory' },
    [],
  ]);
});

test('a key that cannot be decrypted counts as none', async () => {
  writeFileSync(join(folder, 'key'), 'damaged');
  expect((await KeyStore.open(folder, log)).current).toBeUndefined();
  await log.flush();
});

test("the log holds neither the entered key nor the environment's", async () => {
  await (await KeyStore.open(folder, log)).save({ apiKey: 'sk-secret' });
  log.error('Failed', new Error('sk-secret', { cause: { key: process.env.ANTHROPIC_API_KEY } }));
  await log.flush();
  const text = readFileSync(log.path, 'utf8');
  expect(text).toContain('Failed: Error: [hidden]');
  expect(text).not.toContain('sk-');
});
