import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Handlers, OutputOf } from '../../../shared/contract';
import type { serverCommands } from '../../../shared/contract/servers';
import { KumikiError } from '../../../shared/errors';
import type { TeamConfig } from '../../../shared/team';
import { proposeDevCommand } from '../../project/manifests/dev-command';
import {
  entranceRecord,
  listServers,
  type OpenServer,
  openServer,
  portsNamedIn,
  type ServerPlace,
} from '../../exec/sandbox/network/dev-servers';
import { readText } from '../../store/files';
import { KeyedMutex } from '../../lib/concurrency';
import { findMember } from '../../team/roster';
import type { ApiContext } from '../context';
import { type Job, Jobs } from '../jobs';
import { openOwnTeam } from '../open-team';
import { projectAt, runCommands } from '../../repo/project-commands';
import { tryItPath } from '../../repo/repo-teams';

export function serverHandlers(context: ApiContext): Handlers<typeof serverCommands> {
  const jobs = new Jobs(context);
  const turns = new KeyedMutex();
  /** By team: what runs in its Try it. */
  const trials = new Map<string, ServerPlace>();
  /** By entrance and port. */
  const relayed = new Map<string, OpenServer>();
  context.onDispose(() => relayed.forEach(({ relay }) => relay?.close()));

  const placeOf = async (owner: { team: string; member?: string }): Promise<ServerPlace> => {
    const store = await openOwnTeam(context, owner.team);
    const nowhere = { likelyPorts: [] };
    if (owner.member === undefined) return trials.get(store.name) ?? nowhere;
    const { name, port } = findMember(await store.config.read(), owner.member);
    if (!(await store.lease.holder())) return nowhere;
    const entrance = await readText(entranceRecord(store.dir, name));
    return { entrance, likelyPorts: port ? [port] : [] };
  };

  const open = async (place: ServerPlace, port: number): Promise<OpenServer> => {
    const key = `${place.entrance ?? ''}:${port}`;
    const server = relayed.get(key) ?? (await openServer(place, port));
    if (server.relay) relayed.set(key, server);
    void server.relay?.ended.then(() => relayed.delete(key));
    return server;
  };

  const configOf = async (team: string): Promise<TeamConfig> =>
    (await openOwnTeam(context, team)).config.read();

  return {
    'server.list': async (owner) => listServers(await placeOf(owner)),
    'server.open': ({ port, ...owner }) =>
      turns.take(async () => ({ url: (await open(await placeOf(owner), port)).url })),
    'server.wait': async ({ url }) => {
      await [...relayed.values()].find((server) => server.url === url)?.relay?.ended;
    },
    'server.propose': async (input) => {
      const team = await configOf(input.team);
      const folder = join(tryItPath(context.home.worktreesDir(team.name)), team.folder ?? '');
      const setup = team.options.setup ?? (await projectAt(context, team.repo, team.folder)).setup;
      return { command: await proposeDevCommand(folder, setup) };
    },
    'server.run': (input) =>
      jobs.run(input.job, async (job) => {
        const team = await configOf(input.team);
        if (trials.has(team.name)) {
          throw new KumikiError('busy', `A server is running in ${team.name}’s Try it already.`);
        }
        const place: ServerPlace = { likelyPorts: [] };
        trials.set(team.name, place);
        try {
          return await runInTryIt(context, { team, command: input.command, place }, job);
        } finally {
          trials.delete(team.name);
        }
      }),
    'server.stop': ({ job }) => jobs.stop(job),
  };
}

/** Keeps `place` up to date while the command runs. */
async function runInTryIt(
  context: ApiContext,
  { team, command, place }: { team: TeamConfig; command: string; place: ServerPlace },
  job: Job,
): Promise<OutputOf<'server.run'>> {
  const worktree = tryItPath(context.home.worktreesDir(team.name));
  if (!(await stat(worktree).catch(() => undefined))) {
    throw new KumikiError('not_found', `${team.name} has no Try it worktree yet.`);
  }
  const server = {
    onEntrance: (path: string): void => void (place.entrance = path),
    onOutput: (text: string): void => {
      place.likelyPorts = [...new Set([...place.likelyPorts, ...portsNamedIn(text)])];
    },
  };
  const project = await projectAt(context, team.repo, team.folder);
  const site = { checkout: team.repo, worktree, team, job, server };
  try {
    const { passed } = await runCommands(context, project, site, [command]);
    return { ending: passed ? 'ended' : 'failed' };
  } catch (error) {
    if (job.signal.aborted) return { ending: 'stopped' };
    throw error;
  }
}
