import { Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { hostOf, LOCAL } from '../../shared/hosts/host-teams';
import { Badge } from '../ui/Badge';
import styles from './hosts.module.css';

/** Names a team's host. This computer's teams have no mark. */
export function HostMark({ team }: { team: string }): ReactNode {
  const host = hostOf(team);
  if (host === LOCAL) return null;
  return (
    <Badge className={styles.mark} title={`On the host ${host}`}>
      <Server size={11} aria-hidden />
      <span className="truncate">{host}</span>
    </Badge>
  );
}
