import { Handle, Position, type NodeProps } from '@xyflow/react';
import { Flag, TriangleAlert } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { plural } from '../../../shared/format';
import { Avatar } from '../../ui/Avatar';
import type { CardModel } from '../model/cards';
import { StatusIcon, StatusLabel } from '../parts/StatusLabel';
import { Rename } from '../parts/TitleInput';
import { useBoard } from '../state/board';
import { toggleFold } from '../state/preferences';
import styles from './card.module.css';
import type { FlowMark, TaskNode } from './flow';

function Footer({ card }: { card: CardModel }): ReactNode {
  const { owner, ownerColor, detail } = card;
  return (
    <div className={styles.footer}>
      {owner !== undefined && (
        <>
          <Avatar name={owner} color={ownerColor} size={16} />
          <span className={styles.owner}>{owner}</span>
          {detail !== undefined && <span aria-hidden>·</span>}
        </>
      )}
      <span className="truncate" title={detail}>
        {detail}
      </span>
    </div>
  );
}

/** Apart from its node, which is drawn again at each step of a drag. */
const TaskCard = memo(function TaskCard({ id, mark }: { id: string; mark?: FlowMark }): ReactNode {
  const card = useBoard(({ cards }) => cards.get(id));
  const isRenaming = useBoard(({ renaming }) => renaming === id);
  if (!card) return null;
  return (
    <div className={styles.card} data-task={id} data-status={card.kind} data-mark={mark}>
      <div className={styles.header}>
        <span className="truncate">
          #{id}
          {card.engine && ` · ${card.engine}`}
        </span>
        <StatusLabel status={card} />
      </div>
      <div className={styles.title}>
        {isRenaming ? (
          <Rename id={id} subject={card.subject} />
        ) : (
          <p title={card.subject}>{card.subject}</p>
        )}
      </div>
      <Footer card={card} />
      {card.collision !== undefined && (
        <p className={styles.collision} title={card.collision}>
          <TriangleAlert size={11} aria-hidden />
          <span className="truncate">{card.collision}</span>
        </p>
      )}
      {card.collision === undefined && card.marked !== undefined && (
        <p className={styles.marked} title={card.marked}>
          <Flag size={11} aria-hidden />
          <span className="truncate">{card.marked}</span>
        </p>
      )}
      <Handle className={styles.handle} type="target" position={Position.Top} />
      <Handle className={styles.handle} type="source" position={Position.Bottom} />
    </div>
  );
});

export function TaskCardNode({ id, data }: NodeProps<TaskNode>): ReactNode {
  return <TaskCard id={id} mark={data.mark} />;
}

export function FoldNode(): ReactNode {
  const landed = useBoard(
    ({ cards }) => [...cards.values()].filter(({ kind }) => kind === 'landed').length,
  );
  return (
    <>
      <button type="button" className={styles.fold} onClick={toggleFold}>
        <strong>
          <StatusIcon kind="landed" />
          {plural(landed, 'landed task')}
        </strong>
        <span>Click to unfold</span>
      </button>
      <Handle
        className={styles.handle}
        type="source"
        position={Position.Bottom}
        isConnectable={false}
      />
    </>
  );
}
