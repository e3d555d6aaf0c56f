import { Inbox } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { plural } from '../../shared/format';
import { hostOf } from '../../shared/hosts/host-teams';
import { SYSTEM, USER } from '../../shared/names';
import type { Need } from '../../shared/views';
import { HostMark } from '../hosts/HostMark';
import { useActions } from '../state/actions';
import { useApp } from '../state/app';
import { HostContext } from '../state/hosts';
import { useLayout } from '../state/layout';
import { Badge } from '../ui/Badge';
import { EmptyState } from '../ui/EmptyState';
import { formatAgo } from '../ui/format';
import { Kbd } from '../ui/Kbd';
import { attempt } from '../ui/overlays/toast';
import { useNow } from '../ui/hooks/useNow';
import { describeNeed, NeedCard, openLog } from './NeedCard';
import styles from './NeedsView.module.css';

function Meta({ need, withLog }: { need: Need; withLog?: boolean }): ReactNode {
  const now = useNow(30_000);
  const sender = withLog && need.kind === 'request' ? need.request.sender : SYSTEM;
  return (
    <span className={styles.meta}>
      {need.holdsUp > 0 && <Badge>holds up {plural(need.holdsUp, 'task')}</Badge>}
      <span className="truncate">{need.teamName}</span>
      <HostMark team={need.team} />
      <span>{formatAgo(need.at, now)}</span>
      {sender !== SYSTEM && sender !== USER && (
        <button
          type="button"
          aria-keyshortcuts="O"
          onClick={() => attempt(openLog(need.team, sender))}
        >
          Open log
        </button>
      )}
    </span>
  );
}

function NeedRow({ need, onOpen }: { need: Need; onOpen: () => void }): ReactNode {
  const { icon: Icon, title, preview } = describeNeed(need);
  return (
    <button type="button" className={styles.row} data-kind={need.kind} onClick={onOpen}>
      <Icon size={14} aria-hidden />
      <strong className="truncate">{title}</strong>
      <Meta need={need} />
      {preview && <span className={styles.preview}>{preview.slice(0, 300)}</span>}
    </button>
  );
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

interface Selection {
  key?: string;
  /** The user went there. What comes up by itself never takes the focus, and so takes no keys. */
  focused: boolean;
  /** Where to go once the user's answer has taken this one off the list. */
  next?: string;
}

function firstSelection(needs: Need[]): Selection {
  const { request } = useLayout.getState();
  const first = needs.find(
    (need) => request === undefined || (need.kind === 'request' && need.request.id === request),
  );
  return { key: first?.key, focused: true };
}

export function NeedsView(): ReactNode {
  const needs = useApp((app) => app.needs);
  const [selection, setSelection] = useState(() => firstSelection(needs));
  const list = useRef<HTMLUListElement>(null);
  const index = needs.findIndex(({ key }) => key === selection.key);

  if (index < 0 && (needs.length > 0 || selection.key !== undefined)) {
    const next = needs.find(({ key }) => key === selection.next);
    setSelection({ key: (next ?? needs[0])?.key, focused: next !== undefined });
  }

  function focusCard(): void {
    const card = list.current?.querySelector<HTMLElement>('[data-card]');
    card?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: 'nearest' });
  }

  const { key: selected, focused } = selection;
  useEffect(() => {
    if (focused) focusCard();
  }, [selected, focused]);

  function move(by: number): void {
    const next = needs[index + by];
    const isInList = list.current?.contains(document.activeElement);
    if (isInList && next) setSelection({ key: next.key, focused: true });
    else focusCard();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const by = STEPS[event.key];
    const isOnItem = event.target instanceof Element && event.target.matches('li > *');
    if (by === undefined || !isOnItem) return;
    event.preventDefault();
    move(by);
  }

  const enabled = needs.length > 0;
  useActions([
    {
      id: 'needs.next',
      title: 'Next thing that needs you',
      group: 'View',
      keys: 'J',
      enabled,
      run: () => move(1),
    },
    {
      id: 'needs.previous',
      title: 'Previous thing that needs you',
      group: 'View',
      keys: 'K',
      enabled,
      run: () => move(-1),
    },
  ]);

  if (needs.length === 0) {
    return (
      <EmptyState icon={Inbox} title="Nothing needs you">
        Plans, permissions, questions, reviews, failures and finished runs of all your teams come
        here.
      </EmptyState>
    );
  }

  const neighbour = (needs[index + 1] ?? needs[index - 1])?.key;
  return (
    <div className={styles.view}>
      <div className={styles.header}>
        <h2>Needs you</h2>
        <p className="truncate">What waits for an answer comes first.</p>
        <p className={styles.keys}>
          <Kbd keys="J" /> <Kbd keys="K" /> to move
        </p>
      </div>
      <ul ref={list} className={styles.list} aria-label="Needs you" onKeyDown={onKeyDown}>
        {needs.map((need) => (
          <li key={need.key}>
            {need.key === selected ? (
              <HostContext value={hostOf(need.team)}>
                <NeedCard
                  need={need}
                  meta={<Meta need={need} withLog />}
                  onAnswer={() => setSelection({ ...selection, next: neighbour })}
                />
              </HostContext>
            ) : (
              <NeedRow need={need} onOpen={() => setSelection({ key: need.key, focused: true })} />
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}
