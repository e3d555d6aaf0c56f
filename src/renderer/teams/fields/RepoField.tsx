import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { projectPath } from '../../../shared/views';
import { useApp } from '../../state/app';
import { callApi } from '../../state/bridge';
import { Button } from '../../ui/controls/Button';
import { Field } from '../../ui/controls/Field';
import { attempt } from '../../ui/overlays/toast';
import { ChoiceInput, type ChoiceInputProps } from './ChoiceInput';

type Props = Pick<ChoiceInputProps, 'value' | 'onChange'> & { error?: string };

export function RepoField({ error, ...input }: Props): ReactNode {
  const teams = useApp((state) => state.teams);
  const known = new Set(teams.flatMap((team) => projectPath(team) ?? []));

  async function browse(): Promise<void> {
    const value = await callApi('desktop.pickFolder', {});
    if (value !== null) input.onChange({ target: { value } });
  }

  return (
    <Field label="Repository" error={error}>
      <ChoiceInput
        mono
        required
        placeholder="The path of a git repository"
        listLabel="List recent folders"
        choices={Array.from(known, (value) => ({ value }))}
        {...input}
      />
      <Button icon={FolderOpen} onClick={() => attempt(browse())}>
        Browse…
      </Button>
    </Field>
  );
}
