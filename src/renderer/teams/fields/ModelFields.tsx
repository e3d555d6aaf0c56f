import type { ReactNode } from 'react';
import { effortSchema } from '../../../shared/agent/models';
import { Field, Input, Select } from '../../ui/controls/Field';
import type { Form } from '../../ui/hooks/useForm';

type Binding = ReturnType<Form<{ text: string }>['text']>;

const EFFORT_NAMES = {
  low: 'Low',
  medium: 'Medium',
  high: 'High',
  xhigh: 'Extra high',
  max: 'Most',
};

/** `unset` names what counts while no level is chosen. */
export function EffortField({
  label,
  unset,
  ...binding
}: Binding & { label: string; unset: string }): ReactNode {
  return (
    <Field label={label}>
      <Select {...binding}>
        <option value="">{unset}</option>
        {effortSchema.options.map((level) => (
          <option key={level} value={level}>
            {EFFORT_NAMES[level]}
          </option>
        ))}
      </Select>
    </Field>
  );
}

export function BudgetField(props: Binding & { placeholder: string }): ReactNode {
  return (
    <Field label="Budget in US dollars" hint="The team asks once it is spent. Or type none.">
      <Input {...props} />
    </Field>
  );
}
