import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { hostOf, LOCAL } from '../../../shared/hosts/host-teams';
import { projectPath } from '../../../shared/views';
import { FolderPicker } from '../../hosts/FolderPicker';
import { useApp } from '../../state/app';
import { callApi } from '../../state/bridge';
import { useHost } from '../../state/hosts';
import { Button } from '../../ui/controls/Button';
import { Field } from '../../ui/controls/Field';
import { showDialog } from '../../ui/overlays/dialogs';
import { attempt } from '../../ui/overlays/toast';
import { ChoiceInput, type ChoiceInputProps } from './ChoiceInput';

type Props = Pick<ChoiceInputProps, 'value' | 'onChange'> & { error?: string };

export function RepoField({ error, ...input }: Props): ReactNode {
  const host = useHost();
  const teams = useApp((state) => state.teams).filter(({ id }) => hostOf(id) === host);
  const known = new Set(teams.flatMap((team) => projectPath(team) ?? []));

  async function browse(): Promise<void> {
    const pick = (value: string | null): void => {
      if (value !== null) input.onChange({ target: { value } });
    };
    if (host === LOCAL) pick(await callApi('desktop.pickFolder', {}));
    else showDialog((close) => <FolderPicker start={input.value} onPick={pick} onClose={close} />);
  }

  return (
    <Field label="Repository" error={error}>
      <ChoiceInput
        mono
        required
        placeholder={`The path of a git repository${host === LOCAL ? '' : ` on ${host}`}`}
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
