import { type ReactNode, useState } from 'react';
import { engineTitle } from '../../shared/agent/engines';
import { callApi } from '../state/bridge';
import { ModelInput } from '../teams/fields/ModelInput';
import { Dialog } from '../ui/overlays/Dialog';
import { Field } from '../ui/controls/Field';
import { useLoad } from '../ui/hooks/useLoad';

interface ModelDialogProps {
  team: string;
  member: string;
  engine?: string;
  model?: string;
  onClose: () => void;
}

export function ModelDialog({ team, member, engine, model, onClose }: ModelDialogProps): ReactNode {
  const [typed, setTyped] = useState('');
  const models = useLoad('models.list', {});
  const chosen = typed.trim();
  return (
    <Dialog
      title={`Change ${member}’s model`}
      description="It takes effect at the next model call, which cannot use the prompt cache."
      onClose={onClose}
      submit={{
        label: 'Change model',
        disabled: chosen === '',
        run: () => callApi('member.configure', { team, member, model: chosen }),
      }}
    >
      <Field
        label="Model"
        hint={
          engine
            ? `Type a name that ${engineTitle(engine)} knows.`
            : 'Choose one of the API’s models, or type an id.'
        }
      >
        <ModelInput
          models={models}
          engine={engine}
          placeholder={model}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </Field>
    </Dialog>
  );
}
