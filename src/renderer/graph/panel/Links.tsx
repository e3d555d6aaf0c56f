import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Task } from '../../../shared/task';
import { IconButton } from '../../ui/controls/Button';
import { attempt } from '../../ui/overlays/toast';
import { pickBlocker } from '../parts/pickers';
import { StatusIcon } from '../parts/StatusLabel';
import { useBoard } from '../state/board';
import { useEditable } from '../state/editable';
import { unlink, type BlockerLink } from '../state/edits';
import { openTask } from '../state/selection';
import styles from './panel.module.css';
import { PanelSection } from './PanelSection';

function LinkRow({ other, link }: { other: string; link: BlockerLink }): ReactNode {
  const card = useBoard(({ cards }) => cards.get(other));
  const isEditable = useEditable(link.id);
  return (
    <li>
      <button type="button" disabled={!card} title={card?.subject} onClick={() => openTask(other)}>
        <StatusIcon kind={card?.kind ?? 'blocked'} />
        <span className="muted">#{other}</span>
        <span className="truncate">{card?.subject ?? 'This task does not exist'}</span>
        <span className={styles.aside}>{card?.word}</span>
      </button>
      <IconButton
        size="small"
        icon={X}
        label={`Stop #${link.id} waiting for #${link.after}`}
        disabled={!isEditable}
        onClick={() => attempt(unlink(link))}
      />
    </li>
  );
}

export function Links({ task: { id, status, blockedBy, blocks } }: { task: Task }): ReactNode {
  const isEditable = useEditable(id);
  return (
    <>
      <PanelSection
        title="Waits for"
        tools={
          <IconButton
            size="small"
            icon={Plus}
            label="Add a blocker"
            keys="B"
            disabled={!isEditable}
            onClick={() => pickBlocker(id)}
          />
        }
      >
        {blockedBy.length === 0 ? (
          <p className="muted">Nothing</p>
        ) : (
          <ul className={styles.links}>
            {blockedBy.map((after) => (
              <LinkRow key={after} other={after} link={{ id, after }} />
            ))}
          </ul>
        )}
      </PanelSection>
      {blocks.length > 0 && (
        <PanelSection title={status === 'completed' ? 'Held up' : 'Holds up'}>
          <ul className={styles.links}>
            {blocks.map((other) => (
              <LinkRow key={other} other={other} link={{ id: other, after: id }} />
            ))}
          </ul>
        </PanelSection>
      )}
    </>
  );
}
