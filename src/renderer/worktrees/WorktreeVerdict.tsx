import { Ban, Check, Lock, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding, WorktreeView } from '../../shared/git/worktree';
import { Badge } from '../ui/Badge';
import styles from './parts.module.css';

const LOOKS = {
  safe: { tone: 'success', icon: Check, label: 'Safe' },
  'at-risk': { tone: 'danger', icon: TriangleAlert, label: 'At risk' },
  refuse: { tone: 'neutral', icon: Ban, label: 'Not removable' },
  kept: { tone: 'neutral', icon: Lock, label: 'Kept' },
  live: { tone: 'info', icon: Lock, label: 'In use' },
} as const;

type Judged = Pick<WorktreeView, 'verdict'> & Partial<Pick<WorktreeView, 'kept' | 'owner'>>;

function lookOf({ verdict, kept, owner }: Judged): keyof typeof LOOKS {
  if (verdict !== 'refuse') return verdict;
  if (kept) return 'kept';
  return owner?.kind === 'member' && owner.live ? 'live' : 'refuse';
}

export function WorktreeVerdict({ of }: { of: Judged }): ReactNode {
  const { tone, icon: Icon, label } = LOOKS[lookOf(of)];
  return (
    <Badge tone={tone}>
      <Icon size={11} aria-hidden />
      {label}
    </Badge>
  );
}

const UNSCROLLED = 6;

/** Files or commits, one a line. `count` is how many there are in all. */
export function Items({ items, count = 0 }: { items: string[]; count?: number }): ReactNode {
  if (items.length === 0) return null;
  const scrolls = items.length > UNSCROLLED;
  return (
    <ul className={styles.items} data-scrolls={scrolls} tabIndex={scrolls ? 0 : undefined}>
      {items.map((item, index) => (
        <li key={index}>{item}</li>
      ))}
      {count > items.length && <li>and {count - items.length} more</li>}
    </ul>
  );
}

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  if (findings.length === 0) return null;
  return (
    <ul className={styles.findings}>
      {findings.map(({ text, items, count }, index) => (
        <li key={index}>
          <p>{text}</p>
          <Items items={items} count={count} />
        </li>
      ))}
    </ul>
  );
}
