import { isDeepStrictEqual } from 'node:util';
import { type PullRequest, pullRequestSchema } from '../../shared/git/pull-request';
import { readJson, writeJson } from './files';
import { withLock } from './locks/lock';

/** A team's `pull-request.json`. */
export class PullRequestStore {
  constructor(readonly path: string) {}

  /** Undefined if the team has none. */
  read(): Promise<PullRequest | undefined> {
    return readJson(this.path, pullRequestSchema);
  }

  /** One that is known already keeps its news. */
  open(url: string, into: string): Promise<void> {
    return withLock(this.path, async () => {
      const known = await this.read().catch(() => undefined);
      const kept = known?.url === url ? known : { news: [] };
      await writeJson(this.path, { ...kept, url, into, state: 'open' });
    });
  }

  /** `change` runs under the lock on fresh data, if this is still the team's pull request. */
  async update(url: string, change: (pull: PullRequest) => PullRequest): Promise<void> {
    // Before the lock, whose files would bring a deleted team's folder back.
    if (!(await this.read())) return;
    await withLock(this.path, async () => {
      const pull = await this.read();
      if (pull?.url !== url) return;
      const changed: unknown = JSON.parse(JSON.stringify(change(pull)));
      if (!isDeepStrictEqual(changed, pull)) await writeJson(this.path, changed);
    });
  }
}
