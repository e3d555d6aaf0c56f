import { BUILTIN, outsideEngines } from '../../shared/agent/engines';
import type { Mail } from '../../shared/messages/mail';
import { isReviewer, SYSTEM, USER } from '../../shared/names';
import type { Member, TeamConfig } from '../../shared/team';
import { NO_USAGE, type Usage } from '../../shared/agent/usage';
import type { MemberView, Need, TeamSummary, TeamView } from '../../shared/views';
import type { Home } from '../store/home';
import type { TeamStore } from '../store/team-store';
import { coalesced, mapLimited } from '../lib/concurrency';
import { budgetOf } from '../team/budget/budget';
import { modelOf, modeOf, reviewerOf } from '../team/access';
import { newMember } from '../team/roster';
import { LastRun } from './last-run';
import { heldUp } from './needs';
import { Tally } from './tally';

/** Puts together the summary, the view and the needs of one of Kumiki's own teams. */
export class KumikiView {
  readonly #run: LastRun;
  readonly #tally = new Tally();
  #usageOffset = 0;

  constructor(
    private readonly home: Home,
    private readonly store: TeamStore,
  ) {
    this.#run = new LastRun(store.events);
  }

  async summary(config: TeamConfig, running: boolean): Promise<TeamSummary> {
    if (!running && !config.outcome) await this.#run.catchUp();
    return this.#summaryOf(config, running);
  }

  async needs(config: TeamConfig): Promise<Need[]> {
    const { name } = this.store;
    const common = { team: name, teamName: name };
    const { outcome } = config;
    const requests = (await this.store.requests.list()).filter(
      ({ status, target }) => status === 'pending' && target === USER,
    );
    // Dismissing a run's outcome dismisses its failures too.
    if (!outcome?.seen) await this.#run.catchUp();
    const failures = (outcome?.seen ? [] : config.members).flatMap(({ name: member }) => {
      const status = this.#run.states.get(member);
      return status?.state === 'failed' ? { ...status, member } : [];
    });
    const unseen = outcome && !outcome.seen ? [outcome] : [];
    const news = ((await this.#pullRequest())?.news ?? [])
      .filter(({ status }) => status === 'new')
      .map((one): Need => {
        const key = `${name}:pull-request:${one.id}:${one.at}`;
        return { ...common, kind: 'pull_request', key, at: one.at, holdsUp: 0, news: one };
      });
    if (requests.length + failures.length + unseen.length === 0) return news;

    const tasks = outcome?.status === 'finished' ? [] : await this.store.tasks.list();
    return [
      ...requests.map((request): Need => {
        // Kumiki asks for a domain on behalf of one command, and cannot tell whose.
        const isForDomain = request.type === 'permission' && request.sender === SYSTEM;
        const holdsUp = isForDomain ? 0 : heldUp(tasks, request.sender, request.taskId);
        const key = `${name}:${request.id}`;
        return { ...common, kind: 'request', key, at: request.createdAt, holdsUp, request };
      }),
      ...failures.map(({ member, since: at, detail: reason = '', taskId }): Need => {
        const holdsUp = heldUp(tasks, member, taskId);
        const key = `${name}:failed:${member}:${at}`;
        return { ...common, kind: 'failure', key, at, holdsUp, member, reason };
      }),
      ...news,
      ...unseen.map((outcome): Need => {
        const at = outcome.endedAt;
        const key = `${name}:outcome:${at}`;
        return { ...common, kind: 'outcome', key, at, holdsUp: heldUp(tasks), outcome };
      }),
    ];
  }

  async view(): Promise<TeamView> {
    const { store } = this;
    // The lease first: a run stores its outcome before it lets go.
    const holder = await store.lease.holder();
    const runner = holder && { ...holder, here: holder.pid === process.pid };
    const running = runner !== undefined;
    const [config, requests, queued, settings] = await Promise.all([
      store.config.read(),
      store.requests.list(),
      this.#queuedMail(),
      this.home.readSettings().catch(() => undefined),
      store.tasks.refresh(),
      this.#run.catchUp(),
      this.#countUsage(),
    ]);
    const totals = await this.#tally.totals(settings?.prices ?? {});
    const uncounted = outsideEngines(settings?.engines ?? {}).filter((one) => !one.reportsCost);
    // One that has reported nothing has not worked for free.
    const shown = (usage: Usage, members: Member[]): Usage =>
      members.some(({ engine }) => uncounted.some(({ name }) => name === engine)) && !usage.cost
        ? { ...usage, cost: null }
        : usage;
    const viewOf = (member: Member, live: boolean): MemberView => ({
      ...this.#statusOf(member.name, live),
      name: member.name,
      role: member.role,
      color: member.color,
      engine: member.engine === BUILTIN ? undefined : member.engine,
      model: settings ? modelOf(config, settings, member) : member.model,
      mode: member.mode,
      modeNow: modeOf(member, live ? this.#run.states.get(member.name)?.taskId : undefined),
      readOnly: member.readOnly,
      planRequired: member.planModeRequired,
      worktree: member.cwd || undefined,
      usage: shown(totals.members.get(member.name) ?? NO_USAGE, [member]),
      context: totals.contexts.get(member.name),
    });
    return {
      ...this.#summaryOf(config, running),
      goal: config.goal,
      base: config.base,
      branch: config.branch,
      options: config.options,
      budget: settings ? budgetOf(config, settings) : config.options.budget,
      projectCommands: config.projectCommands,
      outcome: config.outcome,
      paused: config.paused,
      demo: config.demo ?? false,
      draft: config.draft ?? false,
      runner,
      requests,
      members: config.members.map((member) => viewOf(member, running)),
      formerMembers: config.formerMembers.map((member) => ({
        ...viewOf(member, false),
        state: 'stopped',
      })),
      pullRequest: await this.#pullRequest(),
      reviewers: this.#reviewers(config, totals.members).map((one) => viewOf(one, running)),
      queuedMail: queued,
      usage: shown(totals.team, [...config.members, ...config.formerMembers]),
      taskUsage: totals.tasks,
      damaged: [...store.tasks.damaged, ...store.mail.damaged],
    };
  }

  #reviewers(config: TeamConfig, spenders: Map<string, Usage>): Member[] {
    const names = new Set([...spenders.keys(), ...this.#run.states.keys()].filter(isReviewer));
    return [...names].sort().map((name) => ({
      ...newMember(this.home, config, name),
      ...reviewerOf(config.options),
      role: 'reviewer',
      readOnly: true,
      cwd: '',
    }));
  }

  async damaged(): Promise<TeamView['damaged']> {
    const { tasks, mail } = this.store;
    // Damage is found by reading.
    await Promise.all([tasks.refresh(), this.#queuedMail()]);
    return [...tasks.damaged, ...mail.damaged];
  }

  /** A damaged file is named by the commands that need it, and hides nothing else of the team. */
  #pullRequest(): Promise<TeamView['pullRequest']> {
    return this.store.pullRequest.read().catch(() => undefined);
  }

  async #queuedMail(): Promise<Mail[]> {
    const { mail } = this.store;
    return (await mapLimited(await mail.inboxKeys(), (key) => mail.queued(key))).flat();
  }

  readonly #countUsage = coalesced(async () => {
    const { items, offset } = await this.store.usage.readFrom(this.#usageOffset);
    this.#usageOffset = offset;
    for (const record of items) this.#tally.add(record);
  });

  #statusOf(name: string, live: boolean): Pick<MemberView, 'state' | 'detail' | 'since'> {
    const status = this.#run.states.get(name);
    if (live && this.#run.phase !== 'ended') return status ?? { state: 'idle' };
    return status?.state === 'failed' || status?.state === 'stopped'
      ? status
      : { state: 'stopped' };
  }

  #summaryOf(config: TeamConfig, running: boolean): TeamSummary {
    const { name } = this.store;
    const { repo, folder, createdAt } = config;
    return {
      id: name,
      name,
      source: 'kumiki',
      repo,
      folder,
      createdAt,
      state: this.#stateOf(config, running),
      draft: config.draft,
    };
  }

  #stateOf(config: TeamConfig, running: boolean): TeamSummary['state'] {
    if (running) return config.paused ? 'paused' : 'running';
    if (config.outcome || this.#run.phase === 'ended') return 'ended';
    return this.#run.phase === 'started' ? 'interrupted' : 'new';
  }
}
