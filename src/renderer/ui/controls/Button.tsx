import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import styles from './Button.module.css';
import { cx } from '../cx';
import { Kbd } from '../Kbd';
import { Spinner } from '../Spinner';
import { Tooltip } from '../overlays/Tooltip';

interface ButtonProps extends ComponentProps<'button'> {
  /** `accent` is only for answering what needs the user. */
  variant?: 'default' | 'primary' | 'accent' | 'danger' | 'ghost';
  size?: 'small' | 'medium';
  icon?: LucideIcon;
  /** A shortcut to show. It is not bound here. */
  keys?: string;
  /** Shows a spinner and ignores clicks, but keeps the focus. */
  busy?: boolean;
}

export function Button({
  variant = 'default',
  size = 'medium',
  icon: Icon,
  keys,
  busy = false,
  className,
  children,
  onClick,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={cx(styles.button, className)}
      data-variant={variant}
      data-size={size}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon size={size === 'small' ? 13 : 15} aria-hidden />}
      {children}
      {keys !== undefined && <Kbd keys={keys} decorative />}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon;
  /** Its name, and its tooltip. */
  label: string;
}

export function IconButton({ label, keys, className, ...rest }: IconButtonProps): ReactNode {
  return (
    <Tooltip label={label} keys={keys}>
      <Button
        variant="ghost"
        aria-label={label}
        className={cx(styles.square, className)}
        {...rest}
      />
    </Tooltip>
  );
}
