import type { Handlers } from '../../../shared/contract';
import type { serverContract } from '../../../shared/contract/servers';
import { DevServers } from '../../repo/dev-servers';
import type { UserEnvironment } from '../../repo/user-environment';
import type { Directory } from '../../views/directory';
import type { Caller } from '../caller';
import type { OnClose } from '../lazy';

export function serverHandlers(
  user: UserEnvironment,
  teams: Directory,
  onClose: OnClose,
): Handlers<typeof serverContract, Caller> {
  const servers = new DevServers(user);
  onClose(() => servers.close());

  return {
    'server.list': async ({ team, member }) => servers.ports(await teams.control(team), member),
    'server.open': async ({ team, member, port }) => ({
      url: await servers.open(await teams.control(team), member, port),
    }),
    'server.connect': async ({ team, member, port }, { streams }) => {
      const socket = await servers.connect(await teams.control(team), member, port);
      return { stream: streams.add(socket, socket) };
    },
    'server.wait': ({ url }) => servers.relayEnded(url),
    'server.propose': async ({ team }) => ({
      command: await servers.propose(await teams.configOf(team)),
    }),
    'server.run': (input, { jobs }) =>
      jobs.run(input.job, async (job) =>
        servers.run(await teams.configOf(input.team), input.command, job),
      ),
    'server.stop': ({ job }, { jobs }) => jobs.stop(job),
  };
}
