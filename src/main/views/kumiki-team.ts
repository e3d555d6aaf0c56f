import { join } from 'node:path';
import type { TeamEvent } from '../../shared/activity';
import { KumikiError, messageOf } from '../../shared/errors';
import { byId } from '../../shared/graph';
import { LIMITS } from '../../shared/limits';
import type { LogEntry, LogPage } from '../../shared/agent/log';
import { isReviewer, sameName, USER } from '../../shared/names';
import { isTakenOff, progressOf, type Task } from '../../shared/task';
import type { TeamSummary, TeamView } from '../../shared/views';
import { readLog, watchLog } from '../engines/log/transcript-log';
import { warn } from '../store/errors';
import type { TaskStore } from '../store/tasks/store';
import type { TeamStore } from '../store/team-store';
import { watchAll, watchFile, type Stop } from '../store/watch';
import type { LandedWork } from '../team/landing/landed-work';
import { tellLeadOfEdits } from '../team/tasks/lead-news';
import type { Mail } from '../../shared/messages/mail';
import type { Request } from '../../shared/request';
import type { Home } from '../store/home';
import { recipientsOf, sendText } from '../team/mail/send';
import type { Applied, EditRules } from '../team/tasks/editor';
import { KumikiView } from './kumiki-view';
import type { Activity, Team } from './team';

/** How much of a long history is shown. */
const HISTORY = { events: 50_000, mail: 10_000 };

/** One of Kumiki's own teams. Whichever process runs it, all of this comes from its files. */
export class KumikiTeam implements Team {
  readonly id: string;
  readonly layoutFile: string;
  readonly views: KumikiView;
  #landedWork: Promise<LandedWork | undefined> | undefined;

  constructor(
    private readonly home: Home,
    readonly store: TeamStore,
    /** Tells it from an earlier team of the same name. */
    readonly createdAt: number,
    private readonly wake: (cause?: 'message') => Promise<void>,
  ) {
    this.id = store.name;
    this.layoutFile = join(store.dir, 'layout.json');
    this.views = new KumikiView(home, store);
  }

  async summary(): Promise<TeamSummary> {
    // The lease first: a run stores its outcome before it lets go.
    const running = (await this.store.lease.holder()) !== undefined;
    return this.views.summary(await this.store.config.read(), running);
  }

  view(): Promise<TeamView> {
    return this.views.view();
  }

  damaged(): Promise<TeamView['damaged']> {
    return this.views.damaged();
  }

  async tasks(): Promise<Task[]> {
    await this.store.tasks.list();
    await this.#verifyBetweenRuns();
    return [...this.store.tasks.current.values()].sort(byId);
  }

  async task(id: string): Promise<Task> {
    const task = await this.store.tasks.get(id);
    await this.#verifyBetweenRuns();
    return this.store.tasks.current.get(id) ?? task;
  }

  requests(): Promise<Request[]> {
    return this.store.requests.list();
  }

  async activity(): Promise<Activity> {
    const events = await this.store.events.readBefore(undefined, HISTORY.events);
    const mail = await this.store.mail.delivered.readBefore(undefined, HISTORY.mail);
    return { events: events.items, mail: mail.items };
  }

  async followActivity(): Promise<() => Promise<Activity>> {
    const events = await this.store.events.follow();
    const mail = await this.store.mail.delivered.follow();
    return async () => ({ events: await events(), mail: await mail() });
  }

  watch(listener: () => void): Promise<Stop> {
    const { store } = this;
    return watchAll([
      store.watchFiles(listener),
      store.tasks.watch(listener),
      store.mail.watch(listener),
      this.#watchLandedWork(listener),
      watchFile(this.home.settingsFile, listener),
    ]);
  }

  async readLog(member: string, range: { before?: string; limit?: number }): Promise<LogPage> {
    return readLog(await this.#transcriptOf(member), range);
  }

  async watchLog(
    member: string,
    listener: (entries: LogEntry[]) => void,
  ): Promise<{ page: LogPage; stop: Stop }> {
    return watchLog(await this.#transcriptOf(member), listener);
  }

  async forEditing(): Promise<{ store: TaskStore; rules: EditRules }> {
    const members = (await this.store.config.read()).members.map(({ name }) => name);
    return { store: this.store.tasks, rules: { runByKumiki: true, members } };
  }

  /** The edits are stored, so nothing that goes wrong here may make them look refused. */
  async edited(applied: Applied[], madeWork: boolean): Promise<void> {
    const at = Date.now();
    const history = applied.flatMap(({ task, text }): TeamEvent | [] =>
      text === undefined ? [] : { type: 'task', at, taskId: task.id, by: USER, text },
    );
    await this.store.events.append(history).catch(warn);
    await tellLeadOfEdits(this.store, applied).catch(warn);
    if (!madeWork) return;
    await this.wake().catch((error: unknown) => {
      const text = `The team could not go on. ${messageOf(error)}`;
      return this.store.events.append({ type: 'notice', level: 'error', at, text }).catch(warn);
    });
  }

  async send(to: string, text: string): Promise<Mail[]> {
    const recipients = recipientsOf(await this.store.config.read(), USER, to);
    const sent = await sendText(this.store, recipients, { from: USER, text });
    await this.wake('message');
    return sent;
  }

  forControl(): TeamStore {
    return this.store;
  }

  async claim(owner: string): Promise<Task> {
    if (owner.length > LIMITS.name) {
      throw new KumikiError('invalid', `An owner's name holds at most ${LIMITS.name} characters.`);
    }
    const at = Date.now();
    const task = await this.store.tasks.claim(owner, { progress: () => ({ startedAt: at }) });
    if (!task) {
      const message = `No task is ready for ${owner}: each is done, taken or waiting for a blocker.`;
      throw new KumikiError('not_found', message);
    }
    const event = { type: 'task', at, taskId: task.id, by: owner, text: 'claimed it' } as const;
    await this.store.events.append(event).catch(warn);
    return task;
  }

  /** The team branch says nothing of the tasks until one of them has been completed. */
  get #hasLandedWork(): boolean {
    return [...this.store.tasks.current.values()].some(
      (task) => task.status === 'completed' || isTakenOff(task) || !!progressOf(task).takenBack,
    );
  }

  async #watchLandedWork(listener: () => void): Promise<Stop> {
    let watching: Promise<Stop | undefined> | undefined;
    const begin = async (): Promise<Stop | undefined> => {
      const stop = await (await this.#openLandedWork())?.watch(listener);
      // The branch may have moved meanwhile.
      listener();
      return stop;
    };
    const look = (): void => {
      if (!watching && this.#hasLandedWork) {
        watching = begin().catch((error: unknown) => {
          warn(error);
          return undefined;
        });
      }
    };
    const stop = await this.store.tasks.watch(look);
    look();
    return async () => {
      await stop();
      await (
        await watching
      )?.();
    };
  }

  /** A run does this itself. A fault of git's is no reason to show no tasks. */
  async #verifyBetweenRuns(): Promise<void> {
    if (!this.#hasLandedWork || (await this.store.lease.holder())) return;
    const work = await this.#openLandedWork();
    await work
      ?.recover()
      .then(() => work.verify())
      .catch(warn);
  }

  /** Loaded on first use, as it brings git's code, which the list of teams does not need. */
  #openLandedWork(): Promise<LandedWork | undefined> {
    return (this.#landedWork ??= import('../team/landing/landed-work')
      .then(({ LandedWork }) => LandedWork.open(this.store))
      .catch(() => undefined));
  }

  async #transcriptOf(member: string): Promise<string> {
    const { members, formerMembers } = await this.store.config.read();
    const names = [...new Set([...members, ...formerMembers].map(({ name }) => name))];
    if (isReviewer(member)) return this.store.transcriptPath(member.toLowerCase());
    const name = names.find((other) => sameName(other, member));
    if (name !== undefined) return this.store.transcriptPath(name);
    const fix = names.length > 0 ? `choose one of ${names.join(', ')}` : 'it has no members yet';
    throw new KumikiError('not_found', `Team "${this.id}" has no member "${member}": ${fix}.`);
  }
}
