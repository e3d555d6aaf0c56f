import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type KeyboardEvent, type ReactNode, type SubmitEvent, useRef, useState } from 'react';
import { messageOf } from '../../../shared/errors';
import { Button } from '../controls/Button';
import styles from './Dialog.module.css';
import { recoverFocus } from '../focus';
import { Notice } from '../Notice';
import { type Submit, useSubmit } from '../hooks/useSubmit';

export type { Submit };

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** 440, 600, 820 pixels wide, or most of the window. */
  size?: 'small' | 'medium' | 'large' | 'full';
  submit?: Submit;
  cancelLabel?: string;
  /** Stands at the start of the row of buttons. */
  footer?: ReactNode;
  /** A failure of something other than `submit`. */
  error?: string;
  onClose: () => void;
  children?: ReactNode;
}

/** Escape cancels an input method's candidate, or ends an edit, before it closes the dialog. */
function isForField({ isComposing, target }: globalThis.KeyboardEvent): boolean {
  return isComposing || (target instanceof Element && target.matches('[data-takes-escape]'));
}

/** Radix takes Tab from the last control round to the first without scrolling to it. */
function revealFocus({ key }: KeyboardEvent): void {
  if (key === 'Tab') document.activeElement?.scrollIntoView({ block: 'nearest' });
}

/** Open while it is mounted. Its content is a form: Enter in a field, or Mod+Enter, submits it. */
export function Dialog(props: DialogProps): ReactNode {
  const { title, description, size = 'small', submit, footer, onClose, children } = props;
  const { phase, failure, start, cancel } = useSubmit(submit, onClose);
  const [opener] = useState(document.activeElement);
  const body = useRef<HTMLDivElement>(null);
  const cancelButton = useRef<HTMLButtonElement>(null);
  const submitButton = useRef<HTMLButtonElement>(null);
  const isGuarded = submit?.destructive === true || submit?.cautious === true;
  const error = failure ? messageOf(failure.error) : props.error;
  const busy = phase !== 'idle';
  const cancelLabel = { idle: props.cancelLabel ?? 'Cancel', stoppable: 'Stop', busy: 'Close' };

  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    // React passes events up through portals, and so to the form of a dialog below this one.
    event.stopPropagation();
    void start();
  }

  function focusFirst(event: Event): void {
    const field = body.current?.querySelector<HTMLElement>(
      ':is(input, textarea, select):enabled:not([data-never-first])',
    );
    const button = submit?.disabled ? cancelButton.current : submitButton.current;
    const first = isGuarded ? cancelButton.current : (field ?? button);
    if (!first) return;
    event.preventDefault();
    first.focus();
  }

  function restoreFocus(event: Event): void {
    event.preventDefault();
    recoverFocus(opener);
  }

  function submitByKeys(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || !(event.metaKey || event.ctrlKey) || isGuarded) return;
    event.preventDefault();
    event.stopPropagation();
    submitButton.current?.click();
  }

  return (
    <Radix.Root open onOpenChange={cancel}>
      <Radix.Portal>
        <Radix.Overlay className={styles.overlay}>
          <Radix.Content
            className={styles.dialog}
            data-size={size}
            role={isGuarded ? 'alertdialog' : 'dialog'}
            {...(!description && { 'aria-describedby': undefined })}
            onOpenAutoFocus={focusFirst}
            onCloseAutoFocus={restoreFocus}
            // A stray click may not cost the user a form.
            onInteractOutside={(event) => submit && event.preventDefault()}
            onEscapeKeyDown={(event) => isForField(event) && event.preventDefault()}
          >
            <form onSubmit={onSubmit} onKeyDown={submitByKeys} onKeyUp={revealFocus}>
              <div className={styles.header}>
                <Radix.Title>{title}</Radix.Title>
                {description && (
                  <Radix.Description asChild>
                    <div className={styles.description}>{description}</div>
                  </Radix.Description>
                )}
                {!submit && (
                  <Button
                    className={styles.close}
                    variant="ghost"
                    icon={X}
                    aria-label="Close"
                    onClick={onClose}
                  />
                )}
              </div>
              {children && (
                <div ref={body} className={styles.body}>
                  {children}
                </div>
              )}
              {error !== undefined && (
                <div className={styles.error}>
                  <Notice tone="danger" actions={failure && submit?.remedy?.(failure.error)}>
                    {error}
                  </Notice>
                </div>
              )}
              {(submit ?? footer) && (
                <div className={styles.footer}>
                  <div className={styles.extra}>{footer}</div>
                  {busy && (
                    <p className={styles.wait} role="status">
                      {phase === 'busy' ? 'It goes on if you close this.' : submit?.waitsFor}
                    </p>
                  )}
                  {submit && (
                    <>
                      <Button ref={cancelButton} onClick={cancel}>
                        {cancelLabel[phase]}
                      </Button>
                      <Button
                        ref={submitButton}
                        type="submit"
                        variant={submit.destructive ? 'danger' : 'primary'}
                        disabled={submit.disabled}
                        busy={busy}
                      >
                        {submit.label}
                      </Button>
                    </>
                  )}
                </div>
              )}
            </form>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
