import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskEdit } from '../../shared/contract/tasks';
import { KumikiError } from '../../shared/errors';
import type { LogEntry, LogPage } from '../../shared/agent/log';
import type { Mail } from '../../shared/messages/mail';
import { sameName } from '../../shared/names';
import type { Task } from '../../shared/task';
import { modeSchema } from '../../shared/team';
import { NO_USAGE } from '../../shared/agent/usage';
import type { MemberView, TeamSummary, TeamView } from '../../shared/views';
import type { ClaudeCode } from '../claude-code/catalog';
import type { ClaudeMember } from '../claude-code/config';
import type { KnownMail } from '../claude-code/mail';
import { isInternal, isKept } from '../claude-code/record';
import type { ClaudeTeam } from '../claude-code/team';
import { warn } from '../store/errors';
import type { Home } from '../store/home';
import { noSuchTask } from '../store/tasks/batch';
import type { TaskStore } from '../store/tasks/store';
import { watchAll, type Stop } from '../store/watch';
import type { Applied, EditRules } from '../team/tasks/editor';
import { Tally } from './tally';
import type { Activity, Team } from './team';
import type { Request } from '../../shared/request';

/** How long a prompt view waits for the transcripts. */
const TRANSCRIPT_WAIT_MS = 150;

const asMail = ({ inInbox, ...mail }: KnownMail): Mail => mail;

/** One of Claude Code's teams. Kumiki shows it and edits it, but never runs it. */
export class ClaudeCodeTeam implements Team {
  readonly id: string;
  readonly layoutFile: string;

  constructor(
    private readonly home: Home,
    private readonly claudeCode: ClaudeCode,
    private readonly team: ClaudeTeam,
  ) {
    this.id = team.id;
    this.layoutFile = join(team.keptDir, 'layout.json');
  }

  summary(): Promise<TeamSummary> {
    return this.team.summary();
  }

  async view({ promptly } = { promptly: false }): Promise<TeamView> {
    const { team } = this;
    const read = team.transcripts.catchUp().catch(warn);
    await (promptly
      ? Promise.race([read, sleep(TRANSCRIPT_WAIT_MS, undefined, { ref: false })])
      : read);
    const summary = await team.summary();
    // Damaged settings are reported where they are used; here they only leave costs unknown.
    const settings = await this.home.readSettings().catch(() => undefined);

    const tally = new Tally();
    const replies = team.transcripts.known.flatMap(({ replies }) => Object.values(replies));
    for (const reply of replies) tally.add(reply);
    const totals = await tally.totals(settings?.prices ?? {});
    const history = team.history();
    const { config, tasks } = team.record;
    const isPresent = ({ name }: ClaudeMember): boolean =>
      config?.members.some((member) => member.name === name) ?? false;
    const viewOf = (member: ClaudeMember): MemberView => ({
      ...(isPresent(member) ? history.statusOf(member, tasks) : { state: 'stopped' }),
      name: member.name,
      role: member.agentType ?? '',
      color: member.color,
      model: member.model ?? replies.findLast((reply) => reply.member === member.name)?.model,
      mode: modeSchema.safeParse(member.mode).data,
      readOnly: false,
      planRequired: member.planModeRequired ?? false,
      usage: totals.members.get(member.name) ?? NO_USAGE,
      context: totals.contexts.get(member.name),
    });
    const { members } = team.transcripts;
    return {
      ...summary,
      goal: config?.description,
      demo: false,
      draft: false,
      members: members.filter(isPresent).map(viewOf),
      formerMembers: members.filter((member) => !isPresent(member)).map(viewOf),
      requests: history.requests,
      queuedMail: history.mail.filter(({ read }) => !read).map(asMail),
      usage: totals.team,
      taskUsage: {},
      damaged: team.files.damaged,
      withheld: team.withheld(),
    };
  }

  damaged(): Promise<TeamView['damaged']> {
    return Promise.resolve(this.team.files.damaged);
  }

  tasks(): Promise<Task[]> {
    return this.team.tasks();
  }

  async task(id: string): Promise<Task> {
    const task = (await this.tasks()).find((one) => one.id === id);
    if (!task) throw noSuchTask(id);
    return task;
  }

  requests(): Promise<Request[]> {
    return this.team.requests();
  }

  async activity(): Promise<Activity> {
    await this.team.transcripts.catchUp();
    return this.#knownActivity();
  }

  /** It starts after the first reading of the transcripts, which `activity` waits for too. */
  followActivity(): Promise<() => Promise<Activity>> {
    let told: Set<string> | undefined;
    const keyOf = (item: Activity['events'][number] | Mail): string =>
      'to' in item ? item.id : JSON.stringify(item);
    const readNew = (): Activity => {
      const { events, mail } = this.#knownActivity();
      const before = told;
      told = new Set([...events, ...mail].map(keyOf));
      const isNew = (item: Parameters<typeof keyOf>[0]): boolean =>
        before?.has(keyOf(item)) === false;
      return { events: events.filter(isNew), mail: mail.filter(isNew) };
    };
    this.team.transcripts.catchUp().then(readNew, warn);
    return Promise.resolve(() => Promise.resolve(told ? readNew() : { events: [], mail: [] }));
  }

  watch(listener: () => void): Promise<Stop> {
    return watchAll([this.claudeCode.watch(listener), this.team.transcripts.watch(listener)]);
  }

  async readLog(member: string, range: { before?: string; limit?: number }): Promise<LogPage> {
    return this.team.transcripts.read(await this.#memberNamed(member), range);
  }

  async watchLog(
    member: string,
    listener: (entries: LogEntry[]) => void,
  ): Promise<{ page: LogPage; stop: Stop }> {
    return this.team.transcripts.follow(await this.#memberNamed(member), listener);
  }

  forEditing(edits: TaskEdit[]): Promise<{ store: TaskStore; rules: EditRules }> {
    const { record, files } = this.team;
    const refusal = this.team.withheld().edits;
    if (refusal) throw new KumikiError('refused', refusal);
    const named = new Set(
      edits.flatMap((edit) => [
        ...('id' in edit ? [edit.id] : []),
        ...(edit.op === 'link' ? [edit.after] : []),
        ...(edit.op === 'create' ? (edit.blockedBy ?? []) : []),
      ]),
    );
    for (const task of record.tasks.filter(({ id }) => named.has(id))) {
      if (isInternal(task)) throw noSuchTask(task.id);
      if (!isKept(task)) continue;
      const message = `Claude Code has cleared task ${task.id} away, so it can only be read: add a new task instead.`;
      throw new KumikiError('refused', message);
    }
    const members = record.members.map(({ name }) => name);
    return Promise.resolve({ store: files.tasks, rules: { runByKumiki: false, members } });
  }

  async edited(applied: Applied[]): Promise<void> {
    const deleted = applied
      .map(({ task }) => task.id)
      .filter((id) => !this.team.files.tasks.current.has(id));
    await this.team.observe().catch(warn);
    if (deleted.length > 0) await this.team.dropTasks(deleted).catch(warn);
  }

  send(to: string, text: string): Promise<Mail[]> {
    return this.team.send(to, text);
  }

  forControl(): never {
    throw new KumikiError('refused', this.team.withheld().control);
  }

  claim(): Promise<Task> {
    const message = `Claude Code hands out the tasks of "${this.team.name}" itself: set the task's owner instead.`;
    return Promise.reject(new KumikiError('refused', message));
  }

  #knownActivity(): Activity {
    const history = this.team.history();
    return { events: history.events, mail: history.mail.filter(({ read }) => read).map(asMail) };
  }

  async #memberNamed(wanted: string): Promise<string> {
    const { transcripts, name: team } = this.team;
    const names = (): string[] => transcripts.members.map(({ name }) => name);
    const find = (): string | undefined => names().find((name) => sameName(name, wanted));
    // Only the transcripts know of a teammate that left before Kumiki first looked.
    if (find() === undefined) await transcripts.catchUp();
    const name = find();
    if (name !== undefined) return name;
    const fix =
      names().length > 0 ? `choose one of ${names().join(', ')}` : 'it is only a task list';
    throw new KumikiError('not_found', `Team "${team}" has no member "${wanted}": ${fix}.`);
  }
}
