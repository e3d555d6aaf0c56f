import { type ReactNode, use } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { type Side, useLayout } from '../state/layout';
import { TeamIdContext } from '../state/team';
import { Boundary } from '../ui/Boundary';
import styles from './Frame.module.css';
import { MainView } from './MainView';
import { Sidebar } from './sidebar/Sidebar';
import { TeamActions } from './actions/team-actions';
import { TopBar } from './TopBar';
import { useStoredWidth } from './useStoredWidth';
import { DeferredChatPanel, DeferredTaskPanel } from './views';

function SideContent({ side }: { side: Side }): ReactNode {
  if (side.kind === 'task') {
    return (
      <aside className={styles.column} aria-label="Task">
        <Boundary key={side.id}>
          <DeferredTaskPanel id={side.id} />
        </Boundary>
      </aside>
    );
  }
  return side.members.map((member) => (
    <aside key={member} className={styles.column} aria-label={`Chat with ${member}`}>
      <Boundary>
        <DeferredChatPanel member={member} />
      </Boundary>
    </aside>
  ));
}

function SidePanel({ side, id }: { side: Side; id: 'side' | 'pair' }): ReactNode {
  const [usual, least] = id === 'pair' ? [680, 480] : [380, 300];
  const width = useStoredWidth(
    id,
    Math.min(usual, window.innerWidth * (id === 'pair' ? 0.5 : 0.32)),
  );
  return (
    <>
      <Separator className={styles.separator} aria-label="Resize the side panel" />
      <Panel id={id} className={styles.side} minSize={least} maxSize="70%" {...width}>
        <SideContent side={side} />
      </Panel>
    </>
  );
}

/** A group of its own, since a group takes other widths whenever a panel comes or goes. */
function Content(): ReactNode {
  const team = use(TeamIdContext);
  const side = useLayout((state) => state.side);
  const sideId = side?.kind === 'chat' && side.members.length > 1 ? 'pair' : 'side';
  return (
    <Group>
      <Panel id="view" className={styles.column} minSize={sideId === 'pair' ? 280 : 470}>
        <MainView />
      </Panel>
      {team !== undefined && side && (
        <SidePanel key={`${team} ${sideId}`} id={sideId} side={side} />
      )}
    </Group>
  );
}

export function Frame(): ReactNode {
  const team = use(TeamIdContext);
  const sidebarWidth = useStoredWidth('sidebar', window.innerWidth < 1200 ? 216 : 248);

  return (
    <div className={styles.frame}>
      {team !== undefined && <TeamActions key={team} />}
      <TopBar />
      <Group>
        <Panel id="sidebar" className={styles.column} minSize={190} maxSize="22%" {...sidebarWidth}>
          <Sidebar />
        </Panel>
        <Separator className={styles.separator} aria-label="Resize the sidebar" />
        <Panel id="content" className={styles.column} minSize={772}>
          <Content />
        </Panel>
      </Group>
    </div>
  );
}
