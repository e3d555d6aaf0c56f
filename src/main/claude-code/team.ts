import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { KumikiError } from '../../shared/errors';
import { graphOf } from '../../shared/graph';
import type { Mail } from '../../shared/messages/mail';
import { EVERYONE, sameName, USER } from '../../shared/names';
import type { Request } from '../../shared/request';
import type { Task } from '../../shared/task';
import type { TeamSummary, Withheld } from '../../shared/views';
import { DamagedFile, warn } from '../store/errors';
import { statOf, toJson } from '../store/files';
import { coalesced } from '../lib/concurrency';
import { valueDigest, type Archive } from './archive';
import { leadOf } from './config';
import { readAll, readRequests, type Reader } from './transcripts/digest';
import { Folders } from './folders';
import { isLeadAlive } from './liveness';
import { idOfName, inboxKey } from './names';
import {
  hasSubstance,
  isInternal,
  isKept,
  startOf,
  withSnapshot,
  type Snapshot,
  type TeamRecord,
} from './record';
import { TeamHistory } from './history';
import { Transcripts } from './transcripts/transcripts';

/** One of Claude Code's teams, or a plain task list: what its files hold, and what they once held. */
export class ClaudeTeam {
  readonly id: string;
  readonly files: Folders;
  readonly keptDir: string;
  readonly transcripts: Transcripts;
  /** As of the last `observe`. */
  record: TeamRecord;
  running = false;
  hidden = true;
  /** It has been opened, or has changed while watched. */
  inUse = false;
  #snapshot?: Snapshot;
  #lastHistory?: { basis: unknown[]; history: TeamHistory };
  #shown = new Map<string, Task>();

  constructor(
    private readonly root: string,
    private readonly archive: Archive,
    readonly name: string,
    folder: string,
  ) {
    this.id = idOfName(name);
    this.files = new Folders(root, folder, name);
    this.keptDir = archive.dirOf(name);
    this.record = this.#blank();
    this.transcripts = this.#transcriptsReadBy(readAll, join(this.keptDir, 'transcripts.json'));
  }

  /** Looks at its files, and keeps what they hold. */
  readonly observe = coalesced(async () => {
    const snapshot = (this.#snapshot = await this.files.look());
    const kept = await this.archive.read(this.name);
    if (kept?.forgotten !== undefined && kept.forgotten === this.#fingerprint()) {
      this.record = this.#blank();
      this.hidden = true;
      this.running = false;
      return;
    }
    const merge = (old: TeamRecord | undefined): TeamRecord =>
      withSnapshot({ ...(old ?? this.#blank()), folder: this.files.folder }, snapshot);
    this.record = merge(kept);
    this.hidden = !hasSubstance(this.record) && !this.files.configDamage;
    // Plain task lists are left behind by the hundred, and are not copied just for being listed.
    const isWanted = this.inUse || kept !== undefined || this.record.config !== undefined;
    if (isWanted && hasSubstance(this.record) && toJson(this.record) !== toJson(kept)) {
      // What cannot be kept, as on a full disk, is still shown.
      this.record = (await this.archive.update(this.name, merge).catch(warn)) ?? this.record;
    }
    const { config } = this.record;
    this.running = snapshot.hasTeam && config !== undefined && (await isLeadAlive(config));
  });

  get observed(): boolean {
    return this.#snapshot !== undefined;
  }

  /** Why each thing that a Kumiki team offers is not offered here. */
  withheld(): Withheld {
    const { hasTeam = false, tasks = [] } = this.#snapshot ?? {};
    const instead = 'continue it in Kumiki instead';
    return {
      control: this.running
        ? `Claude Code runs "${this.name}", and takes answers, pauses, stops and new teammates only in its own terminal.`
        : `"${this.name}" is Claude Code's, which runs it only in its own terminal: continue it in Kumiki, or forget it.`,
      mail: hasTeam
        ? undefined
        : `Claude Code has no members in "${this.name}" now, so nobody would read mail: ${instead}.`,
      edits:
        hasTeam || tasks.length > 0
          ? undefined
          : `Claude Code has deleted "${this.name}", so it can only be read: ${instead}.`,
    };
  }

  async summary(): Promise<TeamSummary> {
    const { config } = this.record;
    const damage = config ? undefined : this.files.configDamage;
    return {
      id: this.id,
      name: this.name,
      source: 'claude-code',
      repo: config && leadOf(config)?.cwd,
      createdAt: config?.createdAt ?? (await statOf(this.files.tasks.dir))?.birthtimeMs ?? 0,
      state: this.running ? 'running' : 'ended',
      problem: damage && new DamagedFile(damage).message,
      taskList: config || damage ? undefined : true,
    };
  }

  history(): TeamHistory {
    const { record, transcripts, running } = this;
    const basis = [record, transcripts.progress, running];
    if (!this.#lastHistory?.basis.every((part, place) => part === basis[place])) {
      this.#lastHistory = {
        basis,
        history: new TeamHistory(record, transcripts.known, transcripts.members, running),
      };
    }
    return this.#lastHistory.history;
  }

  /** Only the transcripts hold those that were delivered while nobody was looking. */
  async requests(): Promise<Request[]> {
    const skimmed = this.#transcriptsReadBy(readRequests);
    await skimmed.catchUp().catch(warn);
    return new TeamHistory(this.record, skimmed.known, skimmed.members, this.running).requests;
  }

  /** Its tasks, with those that Claude Code has cleared away. */
  async tasks(): Promise<Task[]> {
    const all = this.record.tasks.filter((task) => !isInternal(task));
    const isOpen = (task: Task): boolean => isKept(task) && task.status !== 'completed';
    // They may have been finished or deleted while nobody was looking.
    if (all.some(isOpen)) await this.transcripts.catchUp();
    const tasks = all.flatMap((task): Task | [] => {
      const status = isOpen(task) ? this.#lastStatusOf(task.id) : undefined;
      if (status === 'deleted') return [];
      const next: Task = status === 'completed' ? { ...task, status } : task;
      const old = this.#shown.get(task.id);
      return old && isDeepStrictEqual(old, next) ? old : next;
    });
    this.#shown = graphOf(tasks);
    return tasks;
  }

  /** For tasks that the user has deleted, which would else be kept like those of a cleared list. */
  async dropTasks(ids: string[]): Promise<void> {
    await this.archive.update(this.name, (kept = this.record) => ({
      ...kept,
      tasks: kept.tasks.filter(({ id }) => !ids.includes(id)),
    }));
    await this.observe();
  }

  async send(to: string, text: string): Promise<Mail[]> {
    const refusal = this.withheld().mail;
    if (refusal) throw new KumikiError('refused', refusal);
    const names = this.record.config?.members.map(({ name }) => name) ?? [];
    const recipients =
      to === EVERYONE ? names : names.filter((name) => sameName(name, to)).slice(0, 1);
    if (recipients.length === 0) {
      const message = `Team "${this.name}" has no member "${to}": choose one of ${names.join(', ')}.`;
      throw new KumikiError('not_found', message);
    }
    const entry = { from: USER, text, timestamp: new Date().toISOString(), read: false };
    const keys = new Set(recipients.map(inboxKey));
    if (keys.size > 1) await this.files.inboxes.requireSound(keys);
    for (const key of keys) await this.files.inboxes.change(key, (items) => [...items, entry]);
    await this.observe();
    return recipients.map((name) => ({ ...entry, id: randomUUID(), to: name }));
  }

  /** Drops what was kept. An ended team whose files are still there stays hidden until they change. */
  async forget(): Promise<void> {
    await this.transcripts.close();
    await this.archive.remove(this.name);
    const isDeleted = this.withheld().edits !== undefined;
    if (this.running || isDeleted) return;
    await this.archive.update(this.name, () => ({
      ...this.#blank(),
      forgotten: this.#fingerprint(),
    }));
  }

  #transcriptsReadBy(reader: Reader, digestFile?: string): Transcripts {
    return new Transcripts(join(this.root, 'projects'), () => this.record, reader, digestFile);
  }

  #lastStatusOf(id: string): string | undefined {
    const changes = this.transcripts.known.flatMap(({ statuses }) => statuses[id] ?? []);
    const last = changes.sort((a, b) => a.at - b.at).at(-1);
    return last && last.at >= startOf(this.record) ? last.status : undefined;
  }

  #fingerprint(): string {
    const { config, tasks, inboxes = [] } = this.#snapshot ?? {};
    return valueDigest([config, tasks, [...inboxes]]);
  }

  #blank(): TeamRecord {
    return { name: this.name, folder: this.files.folder, members: [], tasks: [], mail: [] };
  }
}
