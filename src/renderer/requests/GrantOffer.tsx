import type { ReactNode } from 'react';
import { describeGrants, type SomeGrants } from '../../shared/project/sandbox';
import { CodeTokens } from '../ui/code/CodeTokens';
import styles from './Card.module.css';

/** Exactly what an answer would grant. It may come from a command's output, so nothing is hidden. */
export function GrantOffer({ lead, grant }: { lead: string; grant: SomeGrants }): ReactNode {
  return (
    <p>
      {lead} lets the team’s commands{' '}
      {describeGrants(grant).map((text) => (
        <code key={text} className={styles.literal}>
          <CodeTokens tokens={[{ text }]} />
        </code>
      ))}
      {grant.outside && '. It then runs as you, and so does any of the team’s code that it starts.'}
    </p>
  );
}
