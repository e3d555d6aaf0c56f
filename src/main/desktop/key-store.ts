/* eslint-disable @typescript-eslint/no-deprecated -- Electron 41 has only the synchronous calls. */
import { safeStorage } from 'electron';
import { hash } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { EnteredKey } from '../../shared/contract/runtime';
import type { Host } from '../../shared/hosts/hosts';
import type { Log } from './log';

const secretsSchema = z.object({ apiKey: z.string().optional(), authToken: z.string().optional() });
type Secrets = z.infer<typeof secretsSchema>;

/** On Linux, `basic_text` encrypts with a password that everyone knows. */
function hasKeyring(): boolean {
  if (!safeStorage.isEncryptionAvailable()) return false;
  return process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text';
}

/** The key that the user entered: on disk only if the system's keyring can encrypt it. */
export class KeyStore {
  current?: EnteredKey;

  private constructor(
    private readonly file: string,
    private readonly log: Log,
  ) {}

  /** This computer's, or a host's. Another machine under the same name does not get that one's. */
  static async open(folder: string, log: Log, host?: Host): Promise<KeyStore> {
    const name = host ? `key-${hash('sha256', JSON.stringify([host.name, host.via]))}` : 'key';
    const store = new KeyStore(join(folder, name), log);
    // Asking the keyring may show a prompt, so it is left alone unless there is a key to read.
    const encrypted = await readFile(store.file).catch(() => undefined);
    if (!encrypted) return store;
    try {
      store.#hold(secretsSchema.parse(JSON.parse(safeStorage.decryptString(encrypted))), 'keyring');
    } catch {
      // The error is left out, as it may quote what was decrypted.
      log.error('The stored key could not be decrypted. Unlock the keyring, or enter it again.');
    }
    return store;
  }

  async save(secrets: Secrets): Promise<void> {
    if (!hasKeyring()) {
      await this.forget();
      this.#hold(secrets, 'memory');
      return;
    }
    const encrypted = safeStorage.encryptString(JSON.stringify(secrets));
    await writeFile(this.file, encrypted, { mode: 0o600 });
    this.#hold(secrets, 'keyring');
  }

  async forget(): Promise<void> {
    await rm(this.file, { force: true });
    this.current = undefined;
  }

  #hold(secrets: Secrets, source: EnteredKey['source']): void {
    this.log.conceal(secrets.apiKey);
    this.log.conceal(secrets.authToken);
    this.current = { ...secrets, source };
  }
}
