import { Check, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import styles from './floating.module.css';
import { Kbd } from '../Kbd';
import { attempt } from './toast';

export interface MenuEntry {
  label: string;
  icon?: LucideIcon;
  keys?: string;
  danger?: boolean;
  disabled?: boolean;
  /** Makes it one of a set of choices. */
  checked?: boolean;
  /** What it rejects with is shown in a toast. */
  run: () => unknown;
}

interface MenuProps {
  /** A `Button` or an `IconButton`. */
  trigger: ReactElement;
  /** `false` is left out, so an item can be written as `condition && item`. */
  items: (MenuEntry | 'separator' | { heading: string } | false)[];
  align?: 'start' | 'end';
}

function Item({ label, icon, keys, danger, disabled, checked, run }: MenuEntry): ReactNode {
  const Icon = checked ? Check : icon;
  return (
    <DropdownMenu.Item
      className={styles.item}
      data-danger={danger}
      disabled={disabled}
      {...(checked !== undefined && { role: 'menuitemradio', 'aria-checked': checked })}
      onSelect={() => attempt(Promise.resolve().then(run))}
    >
      <span className={styles.icon}>{Icon && <Icon size={14} aria-hidden />}</span>
      <span className={styles.label}>{label}</span>
      {keys !== undefined && <Kbd keys={keys} decorative />}
    </DropdownMenu.Item>
  );
}

export function Menu({ trigger, items, align = 'end' }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className={styles.menu}
          align={align}
          sideOffset={4}
          collisionPadding={8}
          loop
        >
          {items.map((item, index) => {
            if (item === false) return null;
            if (item === 'separator') {
              return <DropdownMenu.Separator key={index} className={styles.separator} />;
            }
            return 'heading' in item ? (
              <DropdownMenu.Label key={index} className={styles.heading}>
                {item.heading}
              </DropdownMenu.Label>
            ) : (
              <Item key={index} {...item} />
            );
          })}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
