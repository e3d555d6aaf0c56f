import { Command } from 'cmdk';
import { SquareCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Dialog } from '../../ui/overlays/Dialog';
import styles from './Picker.module.css';

export interface PickerChoice {
  value: string;
  icon: ReactNode;
  label: string;
  /** Its state, or why it cannot be chosen. */
  hint?: ReactNode;
  checked?: boolean;
  disabled?: boolean;
  run: () => unknown;
}

interface PickerProps {
  title: string;
  description?: string;
  placeholder: string;
  search: (query: string) => PickerChoice[];
  onClose: () => void;
}

const MOST_CHOICES = 50;

/** A dialog in which the user types a few letters and presses Enter. */
export function Picker({ search, placeholder, ...dialog }: PickerProps): ReactNode {
  const [query, setQuery] = useState('');
  const choices = search(query);
  return (
    <Dialog size="medium" {...dialog}>
      <Command className={styles.picker} label={dialog.title} shouldFilter={false} loop>
        <Command.Input placeholder={placeholder} value={query} onValueChange={setQuery} />
        <Command.List label="Matches">
          {choices.slice(0, MOST_CHOICES).map((choice) => (
            <Command.Item
              key={choice.value}
              value={choice.value}
              disabled={choice.disabled}
              aria-checked={choice.checked}
              onSelect={() => {
                dialog.onClose();
                choice.run();
              }}
            >
              {choice.icon}
              <span className={styles.label}>{choice.label}</span>
              <span className={styles.hint}>{choice.hint}</span>
              {choice.checked && <SquareCheck size={16} aria-hidden />}
            </Command.Item>
          ))}
        </Command.List>
        <p className={styles.note} role="status">
          {choices.length === 0 && 'Nothing matches.'}
          {choices.length > MOST_CHOICES && `${choices.length} match. Type more to see the rest.`}
        </p>
      </Command>
    </Dialog>
  );
}
