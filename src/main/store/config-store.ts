import { z } from 'zod';
import { KumikiError } from '../../shared/errors';
import { FORMAT_VERSION, teamConfigSchema, type TeamConfig } from '../../shared/team';
import { valid } from './errors';
import { parseJson, readText, toJson, writeText } from './files';
import { withLock } from './locks/lock';
import { coalesced, KeyedMutex } from '../lib/concurrency';
import { Listeners, thenLook, watchFile, type Stop } from './watch';

const versionSchema = z.object({ formatVersion: z.number() });

/** A team's `config.json`. */
export class ConfigStore {
  readonly #listeners = new Listeners<TeamConfig>(() => this.#arm());
  /** Keeps a slow read from being announced after a later write. */
  readonly #mutex = new KeyedMutex();
  #announced?: string;

  constructor(
    readonly path: string,
    private readonly team: string,
  ) {}

  async read(): Promise<TeamConfig> {
    const text = await readText(this.path);
    if (text === undefined) {
      throw new KumikiError('not_found', `There is no team named "${this.team}".`);
    }
    const { formatVersion } = parseJson(this.path, text, versionSchema);
    if (formatVersion > FORMAT_VERSION) {
      throw new KumikiError('refused', {
        problem: `Team "${this.team}" is stored in a newer format (version ${formatVersion}; this Kumiki reads ${FORMAT_VERSION})`,
        fix: 'update Kumiki to open it',
      });
    }
    return parseJson(this.path, text, teamConfigSchema);
  }

  /** `change` runs under the lock on fresh data. The same object back stores nothing. */
  async update(change: (config: TeamConfig) => TeamConfig): Promise<TeamConfig> {
    // Before the lock, whose files would bring a deleted team's folder back.
    await this.read();
    return withLock(this.path, async () => {
      const config = await this.read();
      const changed = change(config);
      if (changed === config) return config;
      const text = toJson(valid(teamConfigSchema, changed));
      const stored = parseJson(this.path, text, teamConfigSchema);
      await this.#mutex.take(async () => {
        await writeText(this.path, text);
        this.#announce(stored);
      });
      return stored;
    });
  }

  /** Says nothing while the file is missing or damaged. */
  watch(listener: (config: TeamConfig) => void): Promise<Stop> {
    return this.#listeners.add(listener);
  }

  #announce(config: TeamConfig): void {
    const text = JSON.stringify(config);
    if (text === this.#announced) return;
    this.#announced = text;
    this.#listeners.emit(config);
  }

  #arm(): Promise<Stop> {
    const look = coalesced(() =>
      this.#mutex.take(async () => {
        const config = await this.read().catch(() => undefined);
        if (config) this.#announce(config);
      }),
    );
    const armed = watchFile(this.path, () => void look());
    return thenLook(armed, look);
  }
}
