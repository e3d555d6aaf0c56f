import { useEffect, useState, type ReactNode } from 'react';
import type { TeamEvent } from '../../../shared/activity';
import { SYSTEM, USER } from '../../../shared/names';
import { onEvent } from '../../state/bridge';
import { useTeamId } from '../../state/team';
import { formatClock } from '../../ui/format';
import { Notice } from '../../ui/Notice';
import { useLoad } from '../../ui/hooks/useLoad';
import styles from './panel.module.css';
import { PanelSection } from './PanelSection';

const NAMES: Record<string, string | undefined> = { [USER]: 'You', [SYSTEM]: 'Kumiki' };

type TaskEvent = Extract<TeamEvent, { type: 'task' }>;

const eventsOf = (id: string, events: readonly TeamEvent[]): TaskEvent[] =>
  events.filter((event): event is TaskEvent => event.type === 'task' && event.taskId === id);

export function History({ id }: { id: string }): ReactNode {
  const team = useTeamId();
  const { data, error } = useLoad('activity.read', { team });
  const [heard, setHeard] = useState<TaskEvent[]>([]);
  useEffect(
    () =>
      onEvent('activity', (activity) => {
        const events = activity.team === team ? eventsOf(id, activity.events) : [];
        if (events.length > 0) setHeard((before) => [...before, ...events]);
      }),
    [team, id],
  );

  // An event may be both in the answer and heard.
  const events = new Map(
    [...eventsOf(id, data?.events ?? []), ...heard].map((event) => [
      `${event.at} ${event.by} ${event.text}`,
      event,
    ]),
  );
  if (events.size === 0 && error === undefined) return null;
  return (
    <PanelSection title="History">
      {error !== undefined && <Notice tone="danger">{error}</Notice>}
      <ol className={styles.history}>
        {[...events].map(([key, { at, by, text }]) => (
          <li key={key}>
            <p>
              <strong>{NAMES[by] ?? by}</strong> {text}
            </p>
            <time title={new Date(at).toLocaleString()}>{formatClock(at)}</time>
          </li>
        ))}
      </ol>
    </PanelSection>
  );
}
