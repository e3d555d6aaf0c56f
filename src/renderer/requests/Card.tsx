import type { LucideIcon } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import { matchesKeys } from '../state/keys';
import styles from './Card.module.css';

interface CardProps {
  icon: LucideIcon;
  title: string;
  tone: 'accent' | 'danger' | 'neutral';
  /** Stands at the end of the title's line. */
  meta?: ReactNode;
  children: ReactNode;
}

/** While the focus is in a card and not in a field, a key presses the button that shows it. */
export function Card({ icon: Icon, title, tone, meta, children }: CardProps): ReactNode {
  const card = useRef<HTMLDivElement>(null);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.defaultPrevented || event.nativeEvent.isComposing) return;
    const inField =
      event.target instanceof Element && event.target.matches('input, textarea, select');
    if (inField && event.key === 'Escape') {
      event.preventDefault();
      card.current?.focus();
    }
    if (inField || event.repeat) return;
    const buttons = card.current?.querySelectorAll<HTMLElement>('[aria-keyshortcuts]') ?? [];
    const button = [...buttons].find((it) =>
      matchesKeys(event.nativeEvent, it.ariaKeyShortcuts ?? ''),
    );
    if (!button) return;
    event.preventDefault();
    button.click();
  }

  return (
    <div
      ref={card}
      className={styles.card}
      role="group"
      aria-label={title}
      tabIndex={-1}
      data-card
      data-tone={tone}
      onKeyDown={onKeyDown}
    >
      <div className={styles.heading}>
        <strong>
          <Icon size={14} aria-hidden />
          {title}
        </strong>
        {meta}
      </div>
      {children}
    </div>
  );
}
