import { CircleCheck, CircleMinus, CircleX, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { engineTitle } from '../../shared/agent/engines';
import { hostOf } from '../../shared/hosts/host-teams';
import { projectPath } from '../../shared/views';
import { useMachine } from '../state/app';
import { callApi } from '../state/bridge';
import { useHost } from '../state/hosts';
import { useTeam } from '../state/team';
import { Button } from '../ui/controls/Button';
import { Notice } from '../ui/Notice';
import { attempt } from '../ui/overlays/toast';
import { useLoad } from '../ui/hooks/useLoad';
import type { SectionProps } from './sections';
import styles from './Settings.module.css';

export function Doctor({ save }: SectionProps): ReactNode {
  const host = useHost();
  const repo = useTeam(({ view }) =>
    view && hostOf(view.id) === host ? projectPath(view) : undefined,
  );
  const { data: checks = [], error, loading, reload } = useLoad('app.doctor', { repo });
  const { info } = useMachine();

  return (
    <>
      {save && (
        <Notice
          actions={
            <Button size="small" onClick={() => attempt(save().then(reload))}>
              Save and check
            </Button>
          }
        >
          Your changes are not checked until they are saved.
        </Notice>
      )}
      {error !== undefined && <Notice tone="danger">{error}</Notice>}
      <ul className={styles.checks}>
        {checks.map(({ name, ok, absent, detail, fix }) => (
          <li key={name} data-ok={absent ? 'absent' : ok}>
            {absent ? (
              <CircleMinus size={16} role="img" aria-label="Not needed" />
            ) : ok ? (
              <CircleCheck size={16} role="img" aria-label="Fine" />
            ) : (
              <CircleX size={16} role="img" aria-label="Problem" />
            )}
            <strong>{engineTitle(name)}</strong>
            <div>
              <p className="muted">{detail}</p>
              {!ok && <p>{fix}</p>}
            </div>
          </li>
        ))}
      </ul>
      <div className={styles.buttons}>
        <Button icon={RefreshCw} busy={loading} onClick={reload}>
          {loading ? 'Checking…' : 'Check again'}
        </Button>
        <Button onClick={() => attempt(callApi('desktop.revealLog', {}))}>Show log file</Button>
        {info && <span className="muted">Kumiki {info.version}</span>}
      </div>
    </>
  );
}
