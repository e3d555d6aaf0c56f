import type { ReactNode } from 'react';
import { BUILTIN } from '../../../shared/agent/engines';
import type { OutputOf } from '../../../shared/contract';
import { Input } from '../../ui/controls/Field';
import { ChoiceInput, type ChoiceInputProps } from './ChoiceInput';

/** The answer to `models.list`, which a form asks for once. */
interface Models {
  data?: OutputOf<'models.list'>;
  error?: string;
  loading: boolean;
}

type Props = Pick<ChoiceInputProps, 'value' | 'onChange' | 'placeholder' | 'required'> & {
  models: Models;
  /** The list is the API's, so an outside engine's model is typed. */
  engine?: string;
};

export function ModelInput({ models, engine = BUILTIN, ...input }: Props): ReactNode {
  if (engine !== BUILTIN) return <Input {...input} />;
  const choices = (models.data ?? []).map(({ id, name, priced }) => ({
    value: id,
    label: priced ? name : `${name} (price unknown)`,
  }));
  const whyNone = models.loading
    ? 'Asking the API…'
    : `${models.error ?? 'The API lists no models.'} You can type a model’s id, or opus, sonnet or haiku.`;
  return <ChoiceInput listLabel="List the models" choices={choices} whyNone={whyNone} {...input} />;
}
