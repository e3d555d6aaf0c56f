import { join } from 'node:path';
import { teamEventSchema, type TeamEvent } from '../../shared/activity';
import { fileKey } from '../../shared/names';
import { usageRecordSchema, type UsageRecord } from '../../shared/agent/usage';
import { ConfigStore } from './config-store';
import { Journal } from './journal';
import { Lease } from './locks/lease';
import { Notes } from './notes';
import { MailStore } from './mail/store';
import { RequestRegistry } from './requests/registry';
import { teamSocket } from './sockets';
import { TaskStore } from './tasks/store';
import { watchAll, watchFolder, type Stop } from './watch';
import { ATTACHMENTS, Attachments } from './mail/attachments';
import { PullRequestStore } from './pull-request-store';

/**
 * The files of one team. Each `watch` resolves to its stop function once it is armed, and its
 * listener hears this process's own writes before they resolve.
 */
export class TeamStore {
  readonly dir: string;
  /** Where its run listens. */
  readonly socket: string;
  readonly config: ConfigStore;
  readonly tasks: TaskStore;
  readonly mail: MailStore;
  readonly events: Journal<TeamEvent>;
  readonly requests: RequestRegistry;
  readonly usage: Journal<UsageRecord>;
  readonly lease: Lease;
  readonly notes: Notes;
  readonly attachments: Attachments;
  readonly pullRequest: PullRequestStore;

  constructor(
    root: string,
    readonly name: string,
  ) {
    this.dir = join(root, 'teams', fileKey(name));
    this.socket = teamSocket(root, name);
    const locks = join(this.dir, '.locks');
    this.config = new ConfigStore(join(this.dir, 'config.json'), name);
    this.tasks = new TaskStore(join(root, 'tasks', fileKey(name)), join(locks, 'tasks'));
    this.mail = new MailStore(this.dir);
    this.events = new Journal(join(this.dir, 'events.jsonl'), teamEventSchema);
    this.requests = new RequestRegistry(join(this.dir, 'requests.jsonl'), this.events);
    this.usage = new Journal(join(this.dir, 'usage.jsonl'), usageRecordSchema);
    this.notes = new Notes(join(this.dir, 'notes.md'));
    this.attachments = new Attachments(join(this.dir, ATTACHMENTS));
    this.pullRequest = new PullRequestStore(join(this.dir, 'pull-request.json'));
    this.lease = new Lease(join(locks, 'lease'), name);
  }

  /** Hears that the config, a journal or the lease may have changed. */
  watchFiles(listener: () => void): Promise<Stop> {
    return watchAll([
      watchFolder(this.dir, (name) => /\.jsonl?$/.test(name ?? '.json') && listener()),
      this.lease.watch(listener),
    ]);
  }

  transcriptPath(member: string): string {
    return join(this.dir, 'transcripts', `${fileKey(member)}.jsonl`);
  }
}
