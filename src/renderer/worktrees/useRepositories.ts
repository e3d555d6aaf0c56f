import { useEffect, useState } from 'react';
import { LOCAL } from '../../shared/hosts/host-teams';
import { useApp } from '../state/app';
import { callOn } from '../state/bridge';
import { isOnline, useHosts } from '../state/hosts';

export interface RepositoryPlace {
  host: string;
  repo: string;
}

/** Those in which Kumiki has had a team, here and on each host that is online. */
export function useRepositories(): RepositoryPlace[] | undefined {
  const online = useHosts((state) =>
    JSON.stringify(state.hosts.map(({ name }) => name).filter((name) => isOnline(name, state))),
  );
  const teams = useApp((state) => state.teams.length);
  const [places, setPlaces] = useState<RepositoryPlace[]>();
  useEffect(() => {
    let isWanted = true;
    const hosts = new Set([LOCAL, ...(JSON.parse(online) as string[])]);
    // A host that does not answer has its own banner.
    const lists = Array.from(hosts, (host) =>
      callOn(host, 'repo.list', {}).then(
        (repos) => repos.map((repo) => ({ host, repo })),
        () => [],
      ),
    );
    void Promise.all(lists).then((all) => isWanted && setPlaces(all.flat()));
    return () => {
      isWanted = false;
    };
  }, [online, teams]);
  return places;
}
