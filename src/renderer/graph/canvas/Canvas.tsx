import '@xyflow/react/dist/base.css';
import {
  Background,
  ReactFlow,
  ReactFlowProvider,
  SelectionMode,
  useReactFlow,
  useReactFlowStoreApi,
  useViewportStore,
} from '@xyflow/react';
import { useCallback, useEffect, useState, type MouseEvent, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { attempt } from '../../ui/overlays/toast';
import { CARD, cardAt } from '../layout/geometry';
import { board, boardState, useBoard } from '../state/board';
import { useEditable } from '../state/editable';
import { startTask } from '../state/edits';
import { clearSelection, openTask } from '../state/selection';
import { BlockerEdge, ConnectionLine } from './BlockerEdge';
import styles from './canvas.module.css';
import { CanvasControls } from './CanvasControls';
import * as handlers from './handlers';
import * as linking from './linking';
import { NewCard } from './NewCard';
import { isFar, LARGE, MIN_ZOOM } from './scale';
import { Silhouette } from './Silhouette';
import { FoldNode, TaskCardNode } from './TaskCard';
import { useCamera } from './useCamera';
import { useFlow } from './useFlow';

const NODE_TYPES = { task: TaskCardNode, fold: FoldNode };
const EDGE_TYPES = { blocks: BlockerEdge };
const ADD_KEYS = ['Shift', 'Meta', 'Control'];
const NONE: never[] = [];

const never = (): boolean => false;
const isOn = (target: unknown, selector: string): boolean =>
  target instanceof Element && target.closest(selector) !== null;
const isBare = (target: unknown): boolean =>
  isOn(target, '.react-flow__pane') && !isOn(target, '.react-flow__node, .nopan:not(g)');

function useEscapeFromLinking(): void {
  const { optionsStore } = useReactFlowStoreApi();
  const isLinking = linking.useLinking(({ fixed }) => fixed !== undefined);
  useEffect(() => {
    if (!isLinking) return;
    const cancel = (event: KeyboardEvent): void => {
      if (event.key !== 'Escape') return;
      event.stopPropagation();
      linking.cancelLink();
      optionsStore.getState().cancelConnection();
    };
    window.addEventListener('keydown', cancel, true);
    return () => window.removeEventListener('keydown', cancel, true);
  }, [isLinking, optionsStore]);
}

function Flow(): ReactNode {
  const { nodes, edges } = useFlow();
  const camera = useCamera();
  const isEditable = useEditable();
  const newTask = useBoard((state) => state.newTask);
  const arranging = useStore(board().layout.store, (state) => state.arranging);
  const [viewport] = useState(board().viewport);
  const { screenToFlowPosition } = useReactFlow();
  const isSilhouette = useViewportStore(({ transform: [, , zoom], width }) =>
    isFar(nodes.length, width === 0 && viewport ? viewport.zoom : zoom),
  );
  useEscapeFromLinking();

  const dropLink = useCallback(
    (event: globalThis.MouseEvent | TouchEvent) => {
      const { clientX: x = 0, clientY: y = 0 } =
        'changedTouches' in event ? (event.changedTouches[0] ?? {}) : event;
      attempt(linking.dropLink(isBare(event.target) ? screenToFlowPosition({ x, y }) : undefined));
    },
    [screenToFlowPosition],
  );

  function clickPane({ clientX: x, clientY: y }: MouseEvent): void {
    const { places } = board().layout.store.getState();
    const id = isSilhouette ? cardAt(places, screenToFlowPosition({ x, y })) : undefined;
    if (id !== undefined && boardState().cards.has(id)) openTask(id);
    else clearSelection();
  }

  function addAtPointer({ target, clientX, clientY }: MouseEvent): void {
    if (!isBare(target) || !isEditable || isSilhouette) return;
    const { x, y } = screenToFlowPosition({ x: clientX, y: clientY });
    camera.hold();
    startTask({ place: { x: Math.round(x - CARD.width / 2), y: Math.round(y - CARD.height / 2) } });
  }

  // A move that the camera makes has no event.
  const holdIfByUser = useCallback((event: unknown) => event && camera.hold(), [camera]);

  return (
    <ReactFlow
      className={styles.canvas}
      aria-label="Task graph"
      aria-busy={arranging}
      tabIndex={0}
      data-tasks
      data-editable={isEditable}
      data-glides={nodes.length <= LARGE}
      nodes={isSilhouette ? NONE : nodes}
      edges={isSilhouette ? NONE : edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onlyRenderVisibleElements={nodes.length > LARGE}
      defaultViewport={viewport}
      minZoom={MIN_ZOOM}
      maxZoom={1.5}
      panOnScroll
      panOnScrollSpeed={1}
      zoomOnDoubleClick={false}
      onMove={holdIfByUser}
      onPaneClick={clickPane}
      onDoubleClick={addAtPointer}
      onKeyDown={handlers.handleCanvasKey}
      // The canvas is one stop for the Tab key, and its selection is the cursor.
      disableKeyboardA11y
      nodesFocusable={false}
      edgesFocusable={false}
      deleteKeyCode={null}
      panActivationKeyCode={null}
      multiSelectionKeyCode={ADD_KEYS}
      selectionMode={SelectionMode.Partial}
      selectNodesOnDrag={false}
      elevateEdgesOnSelect={false}
      nodeDragThreshold={3}
      onNodesChange={handlers.changeNodes}
      onEdgesChange={handlers.changeEdges}
      onNodeClick={handlers.clickCard}
      onNodeDragStart={camera.hold}
      onNodeDragStop={handlers.dropCards}
      connectOnClick={false}
      connectionRadius={0}
      connectionDragThreshold={4}
      connectionLineComponent={ConnectionLine}
      isValidConnection={never}
      onConnectStart={linking.beginLink}
      onConnectEnd={dropLink}
      onNodeMouseEnter={linking.enterCard}
      onNodeMouseLeave={linking.leaveCard}
      edgesReconnectable={false}
      reconnectRadius={7}
      onReconnect={never}
      onReconnectStart={linking.beginReconnect}
    >
      <Background gap={20} size={1.2} />
      {isSilhouette && <Silhouette nodes={nodes} edges={edges} />}
      {newTask && <NewCard key={JSON.stringify(newTask)} task={newTask} camera={camera} />}
      <CanvasControls camera={camera} />
    </ReactFlow>
  );
}

export function Canvas(): ReactNode {
  return (
    <ReactFlowProvider>
      <Flow />
    </ReactFlowProvider>
  );
}
