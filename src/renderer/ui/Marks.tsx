import { Flag } from 'lucide-react';
import type { ReactNode } from 'react';
import { groupMarks, type Mark } from '../../shared/git/marks';
import styles from './Marks.module.css';
import { Notice } from './Notice';

/** The files in some work that deserve a look before it is accepted. */
export function Marks({ marks }: { marks?: Mark[] }): ReactNode {
  const groups = groupMarks(marks);
  if (groups.length === 0) return null;
  return (
    <Notice icon={Flag}>
      <dl className={styles.marks}>
        {groups.map(({ kind, label, paths }) => (
          <div key={kind}>
            <dt>{label}</dt>
            {paths.map((path) => (
              <dd key={path}>
                <code>{path}</code>
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </Notice>
  );
}
