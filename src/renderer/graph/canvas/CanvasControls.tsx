import { MiniMap, Panel, useReactFlow, useViewportStore } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { memo, useMemo, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { plural } from '../../../shared/format';
import { useActions } from '../../state/actions';
import { useTeam } from '../../state/team';
import { IconButton } from '../../ui/controls/Button';
import { boundsOf } from '../layout/geometry';
import { describeCard } from '../model/cards';
import { describeRelations, relationsOf } from '../model/relations';
import { board, useBoard } from '../state/board';
import { tidy } from '../state/edits';
import { onlyOf } from '../state/selection';
import styles from './canvas.module.css';
import type { TaskNode } from './flow';
import { describeLinking, useLinking } from './linking';
import { isFar } from './scale';
import type { Camera } from './useCamera';

/** What the selected task waits for and holds up, in the colours of those edges. */
function Relations({ id }: { id: string }): ReactNode {
  const tasks = useTeam((state) => state.tasks);
  const card = useBoard(({ cards }) => cards.get(id));
  const relations = useMemo(() => relationsOf(tasks, id), [tasks, id]);
  if (!card) return null;
  const { before, after } = describeRelations(tasks, relations);
  return (
    <p className={styles.hint}>
      <span className="visually-hidden">{describeCard(card)}.</span>
      <span data-key="before">{before}</span>
      <span data-key="after">{after}</span>
    </p>
  );
}

function Hint(): ReactNode {
  const linking = useLinking();
  const selected = useBoard((state) => state.selected);
  const edges = useBoard(({ selectedEdges }) => selectedEdges.size);
  const only = onlyOf(selected);
  let text = describeLinking(linking);
  if (text === undefined && only !== undefined) return <Relations id={only} />;
  if (selected.size > 1) text ??= `${plural(selected.size, 'task')} selected`;
  if (edges > 0) text ??= 'Drag an end to reconnect · Delete removes it';
  return (
    text !== undefined && (
      <p className={styles.hint} data-refused={linking.cycle !== undefined}>
        {text}
      </p>
    )
  );
}

const miniClass = ({ data }: TaskNode): string => styles[data.kind] ?? '';

/** Shown while part of the graph is out of sight. */
function Overview({ camera }: { camera: Camera }): ReactNode {
  const places = useStore(board().layout.store, (state) => state.places);
  const bounds = useMemo(() => boundsOf(places.values()), [places]);
  const isNeedless = useViewportStore(({ transform: [x, y, zoom], width, height }) => {
    const [left, top] = [x + bounds.x * zoom, y + bounds.y * zoom];
    const [right, bottom] = [left + bounds.width * zoom, top + bounds.height * zoom];
    const isAllInSight = left >= 0 && top >= 0 && right <= width && bottom <= height;
    return isAllInSight || isFar(places.size, zoom);
  });
  if (isNeedless || places.size === 0) return null;
  return (
    <div onPointerUp={camera.hold}>
      <MiniMap<TaskNode>
        className={styles.minimap}
        ariaLabel="Minimap"
        width={132}
        height={88}
        nodeBorderRadius={14}
        nodeClassName={miniClass}
        pannable
        zoomable
      />
    </div>
  );
}

export const CanvasControls = memo(function CanvasControls({ camera }: { camera: Camera }) {
  const flow = useReactFlow();
  const zoom = (way: 'zoomIn' | 'zoomOut') => (): void => void flow[way]().then(camera.hold);
  useActions([
    { id: 'graph.fit', title: 'Fit the graph', group: 'View', keys: 'F', run: camera.fit },
    {
      id: 'graph.zoomIn',
      title: 'Zoom in on the graph',
      group: 'View',
      keys: '=',
      run: zoom('zoomIn'),
    },
    {
      id: 'graph.zoomOut',
      title: 'Zoom out of the graph',
      group: 'View',
      keys: '-',
      run: zoom('zoomOut'),
    },
    {
      id: 'graph.tidy',
      title: 'Tidy the graph',
      group: 'View',
      keys: 'T',
      run: () => tidy().then(camera.fit),
    },
  ]);
  return (
    <>
      <Panel position="bottom-left" className={styles.zoom}>
        <IconButton size="small" icon={Minus} label="Zoom out" keys="-" onClick={zoom('zoomOut')} />
        <IconButton size="small" icon={Plus} label="Zoom in" keys="=" onClick={zoom('zoomIn')} />
        <IconButton size="small" icon={Maximize} label="Fit" keys="F" onClick={camera.fit} />
      </Panel>
      <div className={styles.hints} role="status">
        <Hint />
      </div>
      <Overview camera={camera} />
    </>
  );
});
