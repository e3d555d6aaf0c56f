import { join } from 'node:path';
import { failedWith, KumikiError } from '../../shared/errors';
import type { TeamConfig } from '../../shared/team';
import type { Need, TeamSummary } from '../../shared/views';
import { ClaudeCode } from '../claude-code/catalog';
import { nameOfId } from '../claude-code/names';
import type { ClaudeTeam } from '../claude-code/team';
import { noSuchTeam } from '../store/home';
import { mapInSlices } from '../lib/concurrency';
import type { ApiContext } from '../runtime/context';
import { ForeignTeam } from './claude-code-team';
import { OwnTeam } from './kumiki-team';
import { OwnView } from './kumiki-view';
import type { Team } from './team';

export const byNewest = (a: TeamSummary, b: TeamSummary): number =>
  b.createdAt - a.createdAt || a.name.localeCompare(b.name);

/** Finds teams of both sources, and keeps what has been read of each. */
export class Directory {
  readonly claudeCode: ClaudeCode;
  readonly #own = new Map<string, OwnTeam>();
  readonly #foreign = new WeakMap<ClaudeTeam, ForeignTeam>();

  constructor(private readonly context: ApiContext) {
    this.claudeCode = new ClaudeCode(context.claudeHome, join(context.home.root, 'claude-code'));
  }

  async open(id: string): Promise<Team> {
    const { home } = this.context;
    const claude = await this.claudeTeam(id);
    if (claude) {
      const team = this.#foreign.get(claude) ?? new ForeignTeam(home, this.claudeCode, claude);
      this.#foreign.set(claude, team);
      return team;
    }
    const name = await home.findTeam(id);
    if (name === undefined) {
      throw noSuchTeam(
        id,
        (await this.list()).map((team) => team.name),
      );
    }
    return this.#ownTeam(name, await home.team(name).config.read());
  }

  /** The Claude Code team that `id` stands for. A bare name is Kumiki's first. */
  async claudeTeam(id: string): Promise<ClaudeTeam | undefined> {
    if ((await this.context.home.findTeam(id)) !== undefined) return undefined;
    return this.claudeCode.find(nameOfId(id));
  }

  /**
   * For what is done only with Claude Code's teams, so a bare name is Claude Code's first.
   * `instead` is the fix for one of Kumiki's.
   */
  async openClaudeTeam(id: string, instead: string): Promise<ClaudeTeam> {
    const team = await this.claudeCode.find(nameOfId(id));
    if (team) return team;
    const own = await this.open(id);
    throw new KumikiError('refused', `"${own.id}" is one of Kumiki's own teams: ${instead}.`);
  }

  async list(): Promise<TeamSummary[]> {
    const [described, claudeTeams] = await Promise.all([
      this.context.home
        .teamNames()
        .then((names) => mapInSlices(names, (name) => this.describe(name))),
      this.claudeCode.list(),
    ]);
    const own = described.flatMap(({ summary }) => summary ?? []);
    return [...own.sort(byNewest), ...claudeTeams.sort(byNewest)];
  }

  /** One of Kumiki's teams. It has no summary if it does not exist. */
  async describe(
    name: string,
    { needs = false } = {},
  ): Promise<{ summary: TeamSummary | undefined; needs: Need[] }> {
    try {
      const store = this.context.home.team(name);
      // The lease first: a run stores its outcome before it lets go.
      const running = (await store.lease.holder()) !== undefined;
      const config = await store.config.read();
      const { views } = this.#ownTeam(name, config);
      const summary = await views.summary(config, running);
      return { summary, needs: needs ? await views.needs(config) : [] };
    } catch (error) {
      const isGone = failedWith(error, 'not_found');
      return { summary: isGone ? undefined : OwnView.problem(name, error), needs: [] };
    }
  }

  #ownTeam(name: string, { createdAt }: TeamConfig): OwnTeam {
    const known = this.#own.get(name);
    if (known?.createdAt === createdAt) return known;
    const { home } = this.context;
    // Another process has deleted the team and made a new one.
    const store = known?.store === home.team(name) ? home.renew(name) : home.team(name);
    const team = new OwnTeam(this.context, store, createdAt);
    this.#own.set(name, team);
    return team;
  }
}

const directories = new WeakMap<ApiContext, Directory>();

export function directoryOf(context: ApiContext): Directory {
  const directory = directories.get(context) ?? new Directory(context);
  directories.set(context, directory);
  return directory;
}
