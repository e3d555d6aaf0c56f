import type { ReactNode } from 'react';
import type { FoundEngine } from '../../shared/agent/engines';
import { Badge } from '../ui/Badge';
import { CopyButton } from '../ui/controls/CopyButton';
import styles from './Welcome.module.css';

function EngineRow({ title, command, path, install, signIn }: FoundEngine): ReactNode {
  const [step, line] = path === undefined ? ['Install', install] : ['To sign in', signIn];
  return (
    <li>
      <strong title={path ?? command}>{title}</strong>
      <span>
        {path === undefined ? (
          <Badge>Not installed</Badge>
        ) : (
          <Badge tone="success">Installed</Badge>
        )}
      </span>
      {line !== undefined && (
        <>
          <span className="truncate muted" title={line}>
            {step}: <code>{line}</code>
          </span>
          <CopyButton text={line} label={`Copy: ${line}`} />
        </>
      )}
    </li>
  );
}

/** The coding agents that can be members, with what the user types to get each. */
export function EngineList({ engines }: { engines: FoundEngine[] }): ReactNode {
  return (
    <section className={styles.engines} aria-label="Coding agents">
      <h3>Members can also run on a coding agent that you have installed</h3>
      <ul>
        {engines.map((engine) => (
          <EngineRow key={engine.name} {...engine} />
        ))}
      </ul>
    </section>
  );
}
