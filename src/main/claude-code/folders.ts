import { basename, join } from 'node:path';
import type { InboxEntry } from '../../shared/messages/mail';
import type { Damage } from '../store/errors';
import { entryOf, Inboxes } from '../store/mail/inboxes';
import { TaskStore } from '../store/tasks/store';
import { mapLimited } from '../lib/concurrency';
import { readConfig } from './config';
import { inboxKey } from './names';
import type { Snapshot } from './record';

/** One team's files in Claude Code's folder. Looking at them writes nothing. */
export class Folders {
  readonly tasks: TaskStore;
  readonly inboxes: Inboxes;
  /** As of the last look. */
  configDamage?: Damage;
  readonly #configFile: string;

  /** Older versions name the folder of the inboxes by another rule than that of the config. */
  constructor(
    root: string,
    readonly folder: string,
    name: string,
  ) {
    this.#configFile = join(root, 'teams', folder, 'config.json');
    this.tasks = new TaskStore(join(root, 'tasks', folder), false);
    const isAlike = inboxKey(name).replaceAll('_', '-').toLowerCase() === folder;
    this.inboxes = new Inboxes(
      join(root, 'teams', isAlike ? inboxKey(name) : folder, 'inboxes'),
      false,
    );
  }

  get damaged(): Damage[] {
    return [this.configDamage ?? [], this.tasks.damaged, this.inboxes.damaged].flat();
  }

  async look(): Promise<Snapshot> {
    if (this.folder === '') {
      return { hasTeam: false, tasks: [], unreadable: [], inboxes: new Map() };
    }
    const readInbox = async (key: string): Promise<[string, InboxEntry[] | undefined]> => [
      key,
      (await this.inboxes.read(key))?.flatMap((item) => entryOf(item) ?? []),
    ];
    const [tasks, inboxes] = await Promise.all([
      this.tasks.list(),
      this.inboxes.keys().then((keys) => mapLimited(keys, readInbox)),
    ]);
    // Last, so that files that went with their team are not taken for deleted or delivered.
    const { config, damage } = await readConfig(this.#configFile);
    this.configDamage = damage;
    const unreadable = this.tasks.damaged.map(({ path }) => basename(path, '.json'));
    const hasTeam = config !== undefined || damage !== undefined;
    return { config, hasTeam, tasks, unreadable, inboxes: new Map(inboxes) };
  }
}
