import type { ReactNode } from 'react';
import type { OutputOf } from '../../../shared/contract';
import { ChoiceInput, type ChoiceInputProps } from './ChoiceInput';

/** The answer to `models.list`, which a form asks for once. */
interface Models {
  data?: OutputOf<'models.list'>;
  error?: string;
  loading: boolean;
}

type Props = Pick<ChoiceInputProps, 'value' | 'onChange' | 'placeholder' | 'required'> & {
  models: Models;
};

export function ModelInput({ models, ...input }: Props): ReactNode {
  const choices = (models.data ?? []).map(({ id, name, priced }) => ({
    value: id,
    label: priced ? name : `${name} (price unknown)`,
  }));
  const whyNone = models.loading
    ? 'Asking the API…'
    : `${models.error ?? 'The API lists no models.'} You can type a model’s id, or opus, sonnet or haiku.`;
  return <ChoiceInput listLabel="List the models" choices={choices} whyNone={whyNone} {...input} />;
}
