import { ChevronDown } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Button } from '../../ui/controls/Button';
import { Input } from '../../ui/controls/Field';
import { Menu } from '../../ui/overlays/Menu';
import styles from '../forms.module.css';

export interface ChoiceInputProps extends Omit<ComponentProps<typeof Input>, 'onChange'> {
  value: string;
  onChange: (event: { target: { value: string } }) => void;
  /** The name of the button that lists the choices. */
  listLabel: string;
  choices: { value: string; label?: string }[];
  /** Shown in the list when there are no choices. */
  whyNone?: string;
}

/** A value that is chosen from a list, or typed. */
export function ChoiceInput({
  listLabel,
  choices,
  whyNone,
  ...input
}: ChoiceInputProps): ReactNode {
  const items = choices.map(({ value, label = value }) => ({
    label,
    checked: value === input.value,
    run: () => input.onChange({ target: { value } }),
  }));
  return (
    <span className={styles.choice}>
      <Input {...input} />
      <Menu
        trigger={<Button variant="ghost" size="small" icon={ChevronDown} aria-label={listLabel} />}
        items={
          items.length > 0 ? items : [{ heading: whyNone ?? 'Nothing to choose from. Type one.' }]
        }
      />
    </span>
  );
}
