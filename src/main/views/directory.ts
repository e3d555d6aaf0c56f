import { join } from 'node:path';
import { failedWith, KumikiError, messageOf } from '../../shared/errors';
import type { TeamConfig } from '../../shared/team';
import type { Need, TeamSummary } from '../../shared/views';
import { ClaudeCode } from '../claude-code/catalog';
import { nameOfId } from '../claude-code/names';
import type { ClaudeTeam } from '../claude-code/team';
import { type Home, noSuchTeam } from '../store/home';
import { mapLimited } from '../lib/concurrency';
import type { TeamStore } from '../store/team-store';
import { ClaudeCodeTeam } from './claude-code-team';
import { KumikiTeam } from './kumiki-team';
import type { Team } from './team';

export const byNewest = (a: TeamSummary, b: TeamSummary): number =>
  b.createdAt - a.createdAt || a.name.localeCompare(b.name);

function unreadable(name: string, error: unknown): TeamSummary {
  const problem = messageOf(error);
  return { id: name, name, source: 'kumiki', createdAt: 0, state: 'ended', problem };
}

/** Finds teams of both sources, and keeps what has been read of each. */
export class Directory {
  readonly claudeCode: ClaudeCode;
  readonly #kumikiTeams = new Map<string, KumikiTeam>();
  readonly #claudeCodeTeams = new WeakMap<ClaudeTeam, ClaudeCodeTeam>();

  constructor(
    private readonly home: Home,
    claudeHome: string,
    /** Called when the user has given one of Kumiki's teams something to do. */
    private readonly wake: (store: TeamStore, cause?: 'message') => Promise<void>,
  ) {
    this.claudeCode = new ClaudeCode(claudeHome, join(home.root, 'claude-code'));
  }

  /** The one way from a command's `team` to a team. A bare name is Kumiki's first. */
  async open(id: string): Promise<Team> {
    const { home } = this;
    const name = await home.findTeam(id);
    if (name !== undefined) return this.#kumikiTeam(name, await home.team(name).config.read());
    const claude = await this.claudeCode.find(nameOfId(id));
    if (!claude) {
      const names = (await this.list()).map((team) => team.name);
      throw noSuchTeam(id, names);
    }
    const team =
      this.#claudeCodeTeams.get(claude) ?? new ClaudeCodeTeam(home, this.claudeCode, claude);
    this.#claudeCodeTeams.set(claude, team);
    return team;
  }

  /** For what Kumiki does only with teams that it runs itself. */
  async control(id: string): Promise<TeamStore> {
    return (await this.open(id)).forControl();
  }

  async configOf(id: string): Promise<TeamConfig> {
    return (await this.control(id)).config.read();
  }

  /**
   * For what is done only with Claude Code's teams, so a bare name is Claude Code's first.
   * `instead` is the fix for one of Kumiki's.
   */
  async openClaudeTeam(id: string, instead: string): Promise<ClaudeTeam> {
    const team = await this.claudeCode.find(nameOfId(id));
    if (team) return team;
    const kumiki = await this.open(id);
    throw new KumikiError('refused', `"${kumiki.id}" is one of Kumiki's own teams: ${instead}.`);
  }

  async list(): Promise<TeamSummary[]> {
    const [described, claudeTeams] = await Promise.all([
      this.home.teamNames().then((names) => mapLimited(names, (name) => this.describe(name))),
      this.claudeCode.list(),
    ]);
    const kumikiTeams = described.flatMap(({ summary }) => summary ?? []);
    return [...kumikiTeams.sort(byNewest), ...claudeTeams.sort(byNewest)];
  }

  /** One of Kumiki's teams. It has no summary if it does not exist. */
  async describe(
    name: string,
    { needs = false } = {},
  ): Promise<{ summary: TeamSummary | undefined; needs: Need[] }> {
    try {
      const store = this.home.team(name);
      // The lease first: a run stores its outcome before it lets go.
      const running = (await store.lease.holder()) !== undefined;
      const config = await store.config.read();
      const { views } = this.#kumikiTeam(name, config);
      const summary = await views.summary(config, running);
      return { summary, needs: needs ? await views.needs(config) : [] };
    } catch (error) {
      const isGone = failedWith(error, 'not_found');
      return { summary: isGone ? undefined : unreadable(name, error), needs: [] };
    }
  }

  #kumikiTeam(name: string, { createdAt }: TeamConfig): KumikiTeam {
    const known = this.#kumikiTeams.get(name);
    if (known?.createdAt === createdAt) return known;
    const { home } = this;
    // Another process has deleted the team and made a new one.
    const store = known?.store === home.team(name) ? home.renew(name) : home.team(name);
    const team = new KumikiTeam(home, store, createdAt, (cause) => this.wake(store, cause));
    this.#kumikiTeams.set(name, team);
    return team;
  }
}
