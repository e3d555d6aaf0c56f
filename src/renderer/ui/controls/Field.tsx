import { ChevronDown } from 'lucide-react';
import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react';
import { cx } from '../cx';
import styles from './Field.module.css';

/** Ties the control inside a field to its label and its hint. */
const ControlContext = createContext<{
  id?: string;
  'aria-describedby'?: string;
  'aria-invalid'?: boolean;
}>({});

interface FieldProps {
  label: string;
  hint?: ReactNode;
  /** Shown in place of the hint. */
  error?: string;
  /** One `Input`, `TextArea` or `Select`, and any buttons that stand beside it. */
  children: ReactNode;
}

export function Field({ label, hint, error, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  const noteId = note ? `${id}-note` : undefined;
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      <div className={styles.controls}>
        <ControlContext value={{ id, 'aria-describedby': noteId, 'aria-invalid': !!error }}>
          {children}
        </ControlContext>
      </div>
      {note && (
        <p id={noteId} className={cx(styles.note, !!error && styles.error)}>
          {note}
        </p>
      )}
    </div>
  );
}

/** Fields side by side, in equal columns. */
export function FieldRow({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.row}>{children}</div>;
}

interface Mono {
  /** For a path or a command. */
  mono?: boolean;
}

export function Input({ mono, className, ...rest }: ComponentProps<'input'> & Mono): ReactNode {
  const classes = cx(styles.control, mono && styles.mono, className);
  return <input className={classes} spellCheck={false} {...use(ControlContext)} {...rest} />;
}

/** Grows with its text, from `rows` lines. */
export function TextArea({
  mono,
  className,
  rows = 3,
  style,
  ...rest
}: ComponentProps<'textarea'> & Mono): ReactNode {
  return (
    <textarea
      className={cx(styles.control, styles.area, mono && styles.mono, className)}
      style={{ minHeight: `calc(${rows}lh + 14px)`, ...style }}
      {...use(ControlContext)}
      {...rest}
    />
  );
}

/** A native select: its children are `option`s. */
export function Select({ className, ...rest }: ComponentProps<'select'>): ReactNode {
  return (
    <span className={cx(styles.select, className)}>
      <select className={styles.control} {...use(ControlContext)} {...rest} />
      <ChevronDown size={14} aria-hidden />
    </span>
  );
}

interface CheckboxProps extends Omit<ComponentProps<'input'>, 'onChange' | 'type'> {
  label: ReactNode;
  hint?: ReactNode;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ label, hint, onChange, className, ...rest }: CheckboxProps): ReactNode {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className={cx(styles.check, className)}>
      <input
        id={id}
        type="checkbox"
        aria-describedby={hintId}
        onChange={(event) => onChange(event.target.checked)}
        {...rest}
      />
      <label htmlFor={id}>{label}</label>
      {hint && (
        <p id={hintId} className={styles.note}>
          {hint}
        </p>
      )}
    </div>
  );
}
