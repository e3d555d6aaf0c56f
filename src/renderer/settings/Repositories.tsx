import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { itemsOf } from '../../shared/project/remembered';
import { callOn } from '../state/bridge';
import { useHost } from '../state/hosts';
import { Button, IconButton } from '../ui/controls/Button';
import { CodeTokens } from '../ui/code/CodeTokens';
import { Notice } from '../ui/Notice';
import { attempt } from '../ui/overlays/toast';
import { useLoad } from '../ui/hooks/useLoad';
import styles from './Repositories.module.css';

/** What the user chose to keep for each repository. */
export function Repositories(): ReactNode {
  const host = useHost();
  const { data, error, reload } = useLoad('repo.remembered', {});
  const forget = (repo: string, item?: string): void =>
    attempt(callOn(host, 'repo.forget', { repo, item }).then(reload));
  return (
    <>
      <p className="muted">
        {data?.length === 0
          ? 'Nothing is kept yet. In a team’s settings, or on a card that offers a grant, you can keep the setup, the check and grants for a repository.'
          : 'New teams start with this setup and check, and all teams have these grants. Forgetting takes effect at once.'}
      </p>
      {error !== undefined && <Notice tone="danger">{error}</Notice>}
      {data?.map((kept) => (
        <section key={kept.repo} className={styles.repository} aria-label={kept.repo}>
          <header>
            <strong>{kept.repo}</strong>
            <Button size="small" onClick={() => forget(kept.repo)}>
              Forget all
            </Button>
          </header>
          <ul>
            {itemsOf(kept).map(({ text }) => (
              <li key={text}>
                <span>
                  <CodeTokens tokens={[{ text }]} />
                </span>
                <IconButton
                  icon={X}
                  size="small"
                  label={`Forget “${text}”`}
                  onClick={() => forget(kept.repo, text)}
                />
              </li>
            ))}
          </ul>
        </section>
      ))}
    </>
  );
}
