import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './list.module.css';

interface PlainRowProps {
  icon: LucideIcon;
  name: string;
  /** The name's tooltip, if it is not the name itself. */
  title?: string;
  detail: string;
  children: ReactNode;
}

/** A row that does not unfold: a name, a line about it, and its buttons. */
export function PlainRow({
  icon: Icon,
  name,
  title = name,
  detail,
  children,
}: PlainRowProps): ReactNode {
  return (
    <li className={styles.plain} aria-label={name} data-row>
      <span className={styles.icon}>
        <Icon size={14} aria-hidden />
      </span>
      <div className={styles.names}>
        <strong className="truncate" title={title}>
          {name}
        </strong>
        <span className="truncate" title={detail}>
          {detail}
        </span>
      </div>
      {children}
    </li>
  );
}
