import type { ComponentProps, ReactNode } from 'react';
import { type Mode, modeSchema } from '../../../shared/team';
import { Field, Select } from '../../ui/controls/Field';
import { MODE_LABELS } from '../../ui/format';

const HINTS: Record<Mode, string> = {
  plan: 'Nothing changes until you approve a plan.',
  default: 'Edits and commands ask you first.',
  acceptEdits: 'Edits and sandboxed commands just run.',
  bypassPermissions: 'Everything runs as you, with no sandbox and no asking.',
};

export function ModeField(props: ComponentProps<typeof Select>): ReactNode {
  const mode = modeSchema.parse(props.value);
  return (
    <Field
      label="Mode"
      hint={HINTS[mode]}
      error={mode === 'bypassPermissions' ? HINTS[mode] : undefined}
    >
      <Select {...props} aria-invalid={false}>
        {modeSchema.options.map((option) => (
          <option key={option} value={option}>
            {MODE_LABELS[option]}
          </option>
        ))}
      </Select>
    </Field>
  );
}
