import { CircleAlert, CloudOff } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { hostOf } from '../../shared/hosts/host-teams';
import { HostBanners } from '../hosts/HostBanners';
import { useApp } from '../state/app';
import { useHostView } from '../state/hosts';
import { useLayout } from '../state/layout';
import { openTeam, TeamIdContext, useTeam } from '../state/team';
import { Boundary } from '../ui/Boundary';
import { Button } from '../ui/controls/Button';
import { EmptyState, Loading } from '../ui/EmptyState';
import { Banners } from './banners/Banners';
import styles from './Frame.module.css';
import { VIEWS } from './views';
import { Welcome } from './Welcome';

function Failure(props: { title: string; problem: string; retry: () => unknown }): ReactNode {
  const retry = <Button onClick={props.retry}>Try again</Button>;
  return (
    <EmptyState icon={CircleAlert} title={props.title} actions={retry}>
      {props.problem}
    </EmptyState>
  );
}

function NoTeam(): ReactNode {
  const { id, problem } = useTeam();
  const app = useApp();
  const host = useHostView(hostOf(id));
  if (host?.state.status === 'offline') {
    return <EmptyState icon={CloudOff} title={`The team opens once ${host.name} is back`} />;
  }
  if (id !== undefined && problem !== undefined) {
    return (
      <Failure title="This team cannot be opened" problem={problem} retry={() => openTeam(id)} />
    );
  }
  if (app.problem !== undefined) {
    return (
      <Failure
        title="Your teams cannot be read"
        problem={app.problem}
        retry={() => location.reload()}
      />
    );
  }
  return id === undefined && app.loaded ? <Welcome /> : <Loading />;
}

export function MainView(): ReactNode {
  const team = use(TeamIdContext);
  const name = useLayout((state) => state.view);
  const view = VIEWS.find((candidate) => candidate.name === name);
  const hasTeam = team !== undefined;
  const isOpening = useTeam(({ id }) => id !== undefined);

  return (
    <main className={styles.column} aria-label={view?.title}>
      <HostBanners all={view?.global === true} />
      {hasTeam && !view?.global && <Banners key={team} />}
      <div key={view?.global ? name : `${name} ${team ?? ''}`} className={styles.view} data-view>
        <div className={styles.viewStart} tabIndex={-1} data-view-start />
        <Boundary>
          {view && (hasTeam || view.global || (view.teamOptional && !isOpening)) ? (
            <view.Component />
          ) : (
            <NoTeam />
          )}
        </Boundary>
      </div>
    </main>
  );
}
