import type { ReactNode } from 'react';
import { LOCAL } from '../../shared/hosts/host-teams';
import { useHost, useHosts } from '../state/hosts';
import { Field, Select } from '../ui/controls/Field';
import { moveDialogTo } from '../ui/overlays/dialogs';
import { stateWord } from './words';

interface HostFieldProps {
  label: string;
  /** Why it cannot be changed now. */
  locked?: string;
  onChange?: (host: string) => void;
}

/** Chooses the machine that its dialog is about. With no host, there is nothing to choose. */
export function HostField({ label, locked, onChange }: HostFieldProps): ReactNode {
  const host = useHost();
  const hosts = useHosts((state) => state.hosts);
  if (hosts.length === 0) return null;
  return (
    <Field label={label}>
      <Select
        data-never-first
        value={host}
        disabled={locked !== undefined}
        title={locked}
        onChange={({ target }) => {
          moveDialogTo(target.value);
          onChange?.(target.value);
        }}
      >
        <option value={LOCAL}>This computer</option>
        {hosts.map(({ name, state }) => (
          <option key={name} value={name} disabled={state.status !== 'online'}>
            {state.status === 'online' ? name : `${name} (${stateWord(state).toLowerCase()})`}
          </option>
        ))}
      </Select>
    </Field>
  );
}
