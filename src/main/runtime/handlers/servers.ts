import type { Handlers } from '../../../shared/contract';
import type { serverCommands } from '../../../shared/contract/servers';
import type { TeamConfig } from '../../../shared/team';
import { DevServers } from '../../repo/dev-servers';
import type { ApiContext } from '../context';
import { Jobs } from '../jobs';
import { openOwnTeam } from '../open-team';

export function serverHandlers(context: ApiContext): Handlers<typeof serverCommands> {
  const jobs = new Jobs(context);
  const servers = new DevServers(context);
  context.onDispose(() => servers.close());
  const configOf = async (team: string): Promise<TeamConfig> =>
    (await openOwnTeam(context, team)).config.read();

  return {
    'server.list': async ({ team, member }) =>
      servers.ports(await openOwnTeam(context, team), member),
    'server.open': async ({ team, member, port }) => ({
      url: await servers.open(await openOwnTeam(context, team), member, port),
    }),
    'server.wait': ({ url }) => servers.relayEnded(url),
    'server.propose': async ({ team }) => ({
      command: await servers.propose(await configOf(team)),
    }),
    'server.run': (input) =>
      jobs.run(input.job, async (job) =>
        servers.run(await configOf(input.team), input.command, job),
      ),
    'server.stop': ({ job }) => jobs.stop(job),
  };
}
