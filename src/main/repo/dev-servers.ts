import { stat } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { OutputOf } from '../../shared/contract';
import { KumikiError } from '../../shared/errors';
import type { TeamConfig } from '../../shared/team';
import { proposeDevCommand } from '../project/manifests/dev-command';
import {
  entranceRecord,
  listServers,
  type OpenServer,
  openServer,
  portsNamedIn,
  type ServerPlace,
} from '../exec/sandbox/network/dev-servers';
import { connectToLoopback } from '../exec/sandbox/network/port-relays';
import { readText } from '../store/files';
import { KeyedMutex } from '../lib/concurrency';
import { findMember } from '../team/roster';
import type { UserEnvironment } from './user-environment';
import type { Job } from './job';
import { ProjectCommands } from './project-commands';
import { tryItPath } from './repo-teams';
import type { TeamStore } from '../store/team-store';

/** The dev servers of teammates and of Try it, and the relays that lead into their sandboxes. */
export class DevServers {
  readonly #opening = new KeyedMutex();
  /** By team: what runs in its Try it. */
  readonly #trials = new Map<string, ServerPlace>();
  /** By entrance and port. */
  readonly #relayed = new Map<string, OpenServer>();

  constructor(private readonly user: UserEnvironment) {}

  /** A member's; with no member, those of Try it. */
  async ports(store: TeamStore, member?: string): Promise<number[]> {
    return listServers(await this.#placeOf(store, member));
  }

  open(store: TeamStore, member: string | undefined, port: number): Promise<string> {
    return this.#opening.take(async () => {
      const place = await this.#placeOf(store, member);
      const key = `${place.entrance ?? ''}:${port}`;
      const server = this.#relayed.get(key) ?? (await openServer(place, port));
      if (server.relay) this.#relayed.set(key, server);
      void server.relay?.ended.then(() => this.#relayed.delete(key));
      return server.url;
    });
  }

  async connect(store: TeamStore, member: string | undefined, port: number): Promise<Socket> {
    const url = new URL(await this.open(store, member, port));
    return connectToLoopback(Number(url.port) || port);
  }

  async relayEnded(url: string): Promise<void> {
    await [...this.#relayed.values()].find((server) => server.url === url)?.relay?.ended;
  }

  async propose(team: TeamConfig): Promise<string | undefined> {
    const { user } = this;
    const folder = join(tryItPath(user.home.worktreesDir(team.name)), team.folder ?? '');
    const { project } = await ProjectCommands.open(user, { checkout: team.repo, team });
    return proposeDevCommand(folder, team.options.setup ?? project.setup);
  }

  async run(team: TeamConfig, command: string, job: Job): Promise<OutputOf<'server.run'>> {
    if (this.#trials.has(team.name)) {
      throw new KumikiError('busy', `A server is running in ${team.name}’s Try it already.`);
    }
    const place: ServerPlace = { likelyPorts: [] };
    this.#trials.set(team.name, place);
    try {
      return await runInTryIt(this.user, { team, command, place }, job);
    } finally {
      this.#trials.delete(team.name);
    }
  }

  close(): void {
    for (const { relay } of this.#relayed.values()) relay?.close();
  }

  async #placeOf(store: TeamStore, member: string | undefined): Promise<ServerPlace> {
    const nowhere = { likelyPorts: [] };
    if (member === undefined) return this.#trials.get(store.name) ?? nowhere;
    const { name, port } = findMember(await store.config.read(), member);
    if (!(await store.lease.holder())) return nowhere;
    const entrance = await readText(entranceRecord(store.dir, name));
    return { entrance, likelyPorts: port ? [port] : [] };
  }
}

/** Keeps `place` up to date while the command runs. */
async function runInTryIt(
  user: UserEnvironment,
  { team, command, place }: { team: TeamConfig; command: string; place: ServerPlace },
  job: Job,
): Promise<OutputOf<'server.run'>> {
  const worktree = tryItPath(user.home.worktreesDir(team.name));
  if (!(await stat(worktree).catch(() => undefined))) {
    throw new KumikiError('not_found', `${team.name} has no Try it worktree yet.`);
  }
  const onEntrance = (path: string): void => void (place.entrance = path);
  const onOutput = (text: string): void => {
    place.likelyPorts = [...new Set([...place.likelyPorts, ...portsNamedIn(text)])];
    job.onOutput(text);
  };
  const commands = await ProjectCommands.open(user, { checkout: team.repo, team });
  const where = { worktree, job: { ...job, onOutput } };
  try {
    const { passed } = await commands.run(where, { kind: 'server', command, onEntrance });
    return { ending: passed ? 'ended' : 'failed' };
  } catch (error) {
    if (job.signal.aborted) return { ending: 'stopped' };
    throw error;
  }
}
