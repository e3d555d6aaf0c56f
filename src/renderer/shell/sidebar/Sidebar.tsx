import { Command, Keyboard, Server, Settings } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { showHosts } from '../../hosts/open';
import { runAction } from '../../state/actions';
import { useApp } from '../../state/app';
import { showView, useLayout } from '../../state/layout';
import { TeamIdContext } from '../../state/team';
import { Badge } from '../../ui/Badge';
import { IconButton } from '../../ui/controls/Button';
import { Kbd } from '../../ui/Kbd';
import { MemberList } from './MemberList';
import styles from './Sidebar.module.css';
import { TeamList } from './TeamList';
import { needsTeam, VIEWS } from '../views';

function Views({ hasTeam }: { hasTeam: boolean }): ReactNode {
  const current = useLayout((state) => state.view);
  const needs = useApp((state) => state.needs.length);
  // With no team open, the first view is the welcome screen.
  const views = VIEWS.filter((view, index) => hasTeam || !needsTeam(view) || index === 0);

  return (
    <nav className={styles.views} aria-label="Views">
      {views.map(({ name, title, icon: Icon, keys, Component }, index) => (
        <button
          key={name}
          className={styles.row}
          aria-current={name === current && 'page'}
          onPointerEnter={Component.preload}
          onClick={() => showView(name)}
        >
          <Icon size={15} aria-hidden />
          <span className={styles.label}>{hasTeam || index > 0 ? title : 'Get started'}</span>
          {name === 'needs' && needs > 0 && <Badge count>{needs}</Badge>}
          <Kbd keys={keys} decorative />
        </button>
      ))}
    </nav>
  );
}

export function Sidebar(): ReactNode {
  const hasTeam = use(TeamIdContext) !== undefined;
  return (
    <aside className={styles.sidebar} aria-label="Sidebar">
      <Views hasTeam={hasTeam} />
      {hasTeam && <MemberList />}
      <TeamList />
      <div className={styles.footer}>
        <button className={styles.row} onClick={() => void runAction('app.settings')}>
          <Settings size={15} aria-hidden />
          Settings
        </button>
        <IconButton icon={Server} label="Hosts" onClick={showHosts} />
        <IconButton
          icon={Command}
          label="Command palette"
          keys="Mod+K"
          onClick={() => void runAction('app.palette')}
        />
        <IconButton
          icon={Keyboard}
          label="Keyboard shortcuts"
          keys="Mod+/"
          onClick={() => void runAction('app.shortcuts')}
        />
      </div>
    </aside>
  );
}
