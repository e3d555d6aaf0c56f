import {
  Check,
  Circle,
  CircleDashed,
  CircleDot,
  CirclePause,
  Clock,
  Contrast,
  Diamond,
  Eye,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { formatDuration } from '../../ui/format';
import { useNow } from '../../ui/hooks/useNow';
import type { Status, StatusKind } from '../model/status';
import styles from './parts.module.css';
import './status.css';

const ICONS: Record<StatusKind, LucideIcon> = {
  'needs-you': Diamond,
  review: Eye,
  working: CircleDot,
  queued: Clock,
  checking: Contrast,
  stopped: CirclePause,
  ready: Circle,
  blocked: CircleDashed,
  landed: Check,
};

export function StatusIcon({ kind }: { kind: StatusKind }): ReactNode {
  const Icon = ICONS[kind];
  return <Icon className={styles.icon} data-status={kind} size={12} aria-hidden />;
}

function Elapsed({ since }: { since: number }): ReactNode {
  return <span className={styles.elapsed}>{formatDuration(useNow(1000) - since)}</span>;
}

export function StatusLabel({ status }: { status: Status }): ReactNode {
  return (
    <span className={styles.status} data-status={status.kind}>
      <StatusIcon kind={status.kind} />
      <span>{status.word}</span>
      {status.since !== undefined && <Elapsed since={status.since} />}
    </span>
  );
}
