import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import styles from './rows.module.css';

interface FoldProps {
  summary: ReactNode;
  /** Until the user says otherwise. */
  open?: boolean;
  /** Without a frame, for what is not the member's own doing. */
  quiet?: boolean;
  /** Shown only while it is folded. */
  footnote?: ReactNode;
  children: ReactNode;
}

export function Fold({ summary, open = false, quiet, footnote, children }: FoldProps): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? open;
  return (
    <div className={styles.fold} data-quiet={quiet}>
      <button type="button" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
        <ChevronRight size={13} aria-hidden />
        {summary}
      </button>
      {isOpen ? <div className={styles.unfolded}>{children}</div> : footnote}
    </div>
  );
}
