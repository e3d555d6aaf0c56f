import type { ReactNode } from 'react';
import { Field, TextArea } from '../ui/controls/Field';
import type { GrantValues } from './grant-values';
import styles from './Settings.module.css';

const FIELDS: Record<keyof GrantValues, [label: string, hint: string, example: string]> = {
  domains: ['Allowed domains', 'One a line. A new domain asks you.', '*.example.com'],
  ports: ['Local ports', 'Servers on this computer that commands may reach.', '5432'],
  write: ['Writable folders', 'One a line, beside the worktree.', '~/.m2'],
  outside: ['Outside the sandbox', 'One rule a line. These run as you.', 'docker compose *'],
  env: ['Secret variables', 'Names that are passed on, not withheld.', 'NPM_TOKEN'],
};

interface Props {
  value: GrantValues;
  onChange: (value: GrantValues) => void;
}

/** What sandboxed commands may do beyond the defaults. */
export function GrantFields({ value, onChange }: Props): ReactNode {
  return (
    <div className={styles.lists}>
      {Object.entries(FIELDS).map(([kind, [label, hint, example]]) => (
        <Field key={kind} label={label} hint={hint}>
          <TextArea
            mono
            rows={2}
            placeholder={`None. For example: ${example}`}
            value={value[kind as keyof GrantValues]}
            onChange={(event) => onChange({ ...value, [kind]: event.target.value })}
          />
        </Field>
      ))}
    </div>
  );
}
