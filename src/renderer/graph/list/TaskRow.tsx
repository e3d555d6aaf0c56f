import { ChevronDown, ChevronRight, Flag, TriangleAlert } from 'lucide-react';
import { memo, type MouseEvent, type ReactNode } from 'react';
import { Avatar } from '../../ui/Avatar';
import { IconButton } from '../../ui/controls/Button';
import { StatusIcon } from '../parts/StatusLabel';
import { Rename } from '../parts/TitleInput';
import { useBoard } from '../state/board';
import { toggleFold, usePreferences } from '../state/preferences';
import styles from './list.module.css';
import type { Row } from './rows';

export const rowElementId = (id: string): string => `task-row-${id}`;

interface TaskRowProps {
  id: string;
  onPick: (id: string, event: MouseEvent) => void;
}

export const TaskRow = memo(function TaskRow({ id, onPick }: TaskRowProps): ReactNode {
  const card = useBoard(({ cards }) => cards.get(id));
  const isSelected = useBoard(({ selected }) => selected.has(id));
  const isRenaming = useBoard(({ renaming }) => renaming === id);
  if (!card) return null;
  const detail = [card.marked, card.detail].filter(Boolean).join(' · ');
  return (
    <div
      id={rowElementId(id)}
      className={styles.row}
      role="row"
      aria-selected={isSelected}
      data-task={id}
      data-status={card.kind}
      onClick={(event) => !isRenaming && onPick(id, event)}
    >
      <span role="gridcell" className={styles.id}>
        <StatusIcon kind={card.kind} />#{id}
        <span className="visually-hidden">, {card.word}</span>
      </span>
      <span role="gridcell" className={styles.title} title={card.subject}>
        {isRenaming ? <Rename id={id} subject={card.subject} /> : card.subject}
      </span>
      <span
        role="gridcell"
        className={styles.detail}
        data-collides={card.collision !== undefined}
        title={card.collision ?? detail}
      >
        {card.collision !== undefined && <TriangleAlert size={12} aria-hidden />}
        {card.collision === undefined && card.marked !== undefined && (
          <Flag size={12} aria-hidden />
        )}
        <span className="truncate">{card.collision ?? detail}</span>
      </span>
      <span role="gridcell" className={styles.owner} title={card.owner}>
        {card.owner !== undefined && <Avatar name={card.owner} color={card.ownerColor} size={16} />}
        <span className="truncate">{card.owner}</span>
      </span>
    </div>
  );
});

export function GroupRow({ group }: { group: Extract<Row, { type: 'group' }> }): ReactNode {
  const folded = usePreferences((state) => state.folded);
  return (
    <div role="row">
      <div role="rowheader" className={styles.group} data-status={group.kind}>
        <strong>{group.word}</strong>
        {group.size}
        {group.kind === 'landed' && (
          <IconButton
            size="small"
            icon={folded ? ChevronRight : ChevronDown}
            label={folded ? 'Unfold' : 'Fold'}
            keys="L"
            onClick={toggleFold}
          />
        )}
      </div>
    </div>
  );
}
