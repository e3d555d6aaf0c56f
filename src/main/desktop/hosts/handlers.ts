import type { Handlers } from '../../../shared/contract';
import type { hostCommands } from '../../../shared/contract/desktop';
import { hostOf } from '../../../shared/hosts/host-teams';
import type * as Install from '../../client/hosts/install';
import type { MainWindow } from '../window/window';
import type { Hosts } from './hosts';
import { idOnHost } from './team-ids';

export function hostHandlers(
  hosts: Hosts,
  window: MainWindow,
  hasEnvironment: Promise<void>,
): Handlers<typeof hostCommands> {
  const installer = (): Promise<typeof Install> =>
    hasEnvironment.then(() => import('../../client/hosts/install'));
  return {
    'desktop.watchHosts': () => hosts.refresh(),
    'desktop.addHost': (host) => hosts.list.add(host).then(() => hosts.refresh()),
    'desktop.removeHost': ({ host }) => hosts.list.remove(host).then(() => hosts.refresh()),
    'desktop.reconnectHost': async ({ host }) => (await hosts.get(host)).reconnect(),
    'desktop.stopHost': async ({ host }) =>
      (await installer()).stopHost(await hosts.list.get(host), process.env),

    async 'desktop.installOnHost'({ host, job }) {
      const onOutput = (text: string): void => window.send({ type: 'output', job, text });
      await (await installer()).installOn(await hosts.list.get(host), process.env, onOutput);
      await hosts.refresh(({ view }) => view.name === host);
    },

    async 'desktop.fetchBranch'({ team, clone }) {
      const host = hostOf(team);
      const open = await hosts.get(host);
      await hasEnvironment;
      const { fetchTeamBranch } = await import('../../client/hosts/fetch-branch');
      return fetchTeamBranch(open.call, { host, team, name: idOnHost(host, team), clone });
    },
  };
}
