import type { ReactNode } from 'react';
import styles from './panel.module.css';

interface SectionProps {
  title: string;
  /** Stands beside the title. */
  summary?: ReactNode;
  tools?: ReactNode;
  children: ReactNode;
}

export function PanelSection({ title, summary, tools, children }: SectionProps): ReactNode {
  return (
    <div className={styles.section} role="group" aria-label={title}>
      <div className={styles.heading}>
        <h3>{title}</h3>
        {summary}
        <div className={styles.tools}>{tools}</div>
      </div>
      {children}
    </div>
  );
}
