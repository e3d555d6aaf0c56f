import type { ReactNode } from 'react';
import type { TeamEvent } from '../../shared/activity';
import { showChat } from '../state/layout';
import { useMember } from '../state/team';
import { Avatar } from '../ui/Avatar';
import { formatClock, formatDuration } from '../ui/format';
import { useNow } from '../ui/hooks/useNow';
import styles from './Lanes.module.css';
import {
  buildTimeline,
  type Doing,
  placeOf,
  type Stretch,
  ticksOf,
  type Timeline,
  timelineTotals,
} from './timeline';

const LEGEND: Doing[] = ['working', 'landing', 'waiting', 'retrying', 'failed', 'idle'];

/** A label further right would be cut off. */
const LAST_TICK = 0.85;

const percent = (share: number): string => `${(share * 100).toFixed(3)}%`;

function describe({ doing, from, to, taskId, detail }: Stretch): string {
  const when = `${doing} for ${formatDuration(to - from)} from ${formatClock(from)}`;
  return [taskId && `#${taskId}`, when, detail].filter(Boolean).join(' · ');
}

function Lane(props: { name: string; lane: Stretch[]; timeline: Timeline }): ReactNode {
  const { name, lane, timeline } = props;
  const color = useMember(name)?.color;
  const totals = timelineTotals(lane);
  const words = [...totals].map(([doing, time]) => `${doing} ${formatDuration(time)}`).join(', ');
  return (
    <li className={styles.lane}>
      <button type="button" title={`Open ${name}’s log`} onClick={() => showChat(name)}>
        <Avatar name={name} color={color} size={16} />
        <span className="truncate">{name}</span>
      </button>
      <div className={styles.track} role="img" aria-label={`${name}: ${words}`}>
        {lane.map((stretch, index) => (
          <span
            key={index}
            data-doing={stretch.doing}
            data-task={
              stretch.doing === 'working' && stretch.taskId ? `#${stretch.taskId}` : undefined
            }
            title={describe(stretch)}
            style={{
              left: percent(placeOf(timeline, stretch.from)),
              width: percent((stretch.to - stretch.from) / (timeline.duration || 1)),
            }}
          />
        ))}
      </div>
      <span className={styles.total} title={words}>
        {formatDuration(totals.get('working') ?? 0)}
      </span>
    </li>
  );
}

/** A lane a member, over the time that the team has run. */
export function Lanes({ events, live }: { events: TeamEvent[]; live: boolean }): ReactNode {
  const now = useNow(1000);
  const timeline = buildTimeline(events, live ? now : undefined);
  const { lanes, runs, duration } = timeline;
  if (lanes.size === 0) return null;

  return (
    <section className={styles.timeline} aria-label="Timeline">
      <div className={styles.header}>
        <h2>Timeline</h2>
        <p className="muted">
          {formatDuration(duration)}
          {runs.length > 1 && ` over ${runs.length} runs`}
        </p>
        <p className={styles.legend}>
          {LEGEND.map((doing) => (
            <span key={doing}>
              <i data-doing={doing} />
              {doing}
            </span>
          ))}
        </p>
      </div>
      <div className={styles.axis} aria-hidden>
        <div className={styles.ticks}>
          {ticksOf(duration * LAST_TICK, 6).map((tick) => (
            <span key={tick} style={{ left: percent(tick / duration) }}>
              {tickLabel(tick)}
            </span>
          ))}
        </div>
        <span className={styles.total}>worked</span>
      </div>
      <ul className={styles.lanes}>
        {[...lanes].map(([name, lane]) => (
          <Lane key={name} name={name} lane={lane} timeline={timeline} />
        ))}
      </ul>
    </section>
  );
}

function tickLabel(ms: number): string {
  const rest = ms > 60_000 ? ms % 60_000 : 0;
  return rest === 0 ? formatDuration(ms) : `${formatDuration(ms)} ${formatDuration(rest)}`;
}
