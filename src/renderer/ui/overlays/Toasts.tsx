import { CircleAlert, X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Button, IconButton } from '../controls/Button';
import styles from './floating.module.css';
import { attempt, dismissToast, type Toast, useToasts } from './toast';

/** Long enough to read it. */
const shownMs = (text: string): number => 5000 + text.length * 60;

function ToastView({ toast }: { toast: Toast }): ReactNode {
  const { text, error, action } = toast;
  const [held, setHeld] = useState(false);

  useEffect(() => {
    if (held || toast.error || toast.stays) return;
    const timer = setTimeout(() => dismissToast(toast.text), shownMs(toast.text));
    return () => clearTimeout(timer);
  }, [toast, held]);

  return (
    <div
      className={styles.toast}
      data-behind-dialogs={toast.behindDialogs}
      role={error ? 'alert' : 'status'}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocus={() => setHeld(true)}
      onBlur={() => setHeld(false)}
    >
      {error && <CircleAlert size={15} aria-hidden />}
      <p>{text}</p>
      {action && (
        <Button
          size="small"
          onClick={() => {
            dismissToast(text);
            attempt(Promise.resolve().then(action.run));
          }}
        >
          {action.label}
        </Button>
      )}
      <IconButton icon={X} label="Dismiss" size="small" onClick={() => dismissToast(text)} />
    </div>
  );
}

export function Toasts(): ReactNode {
  const toasts = useToasts((state) => state.toasts);
  return (
    <section className={styles.toasts} aria-label="Notifications" aria-live="polite">
      {toasts.map((toast) => (
        <ToastView key={toast.text} toast={toast} />
      ))}
    </section>
  );
}
