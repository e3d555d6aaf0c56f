import { X } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { IconButton } from '../../ui/controls/Button';
import { focusView } from '../../ui/focus';
import { Notice } from '../../ui/Notice';

interface BannerProps extends ComponentProps<typeof Notice> {
  /** It can be dismissed for good, and is remembered by this name. */
  dismissAs?: string;
  onDismiss?: () => void;
}

export function Banner({ dismissAs, onDismiss, actions, ...rest }: BannerProps): ReactNode {
  const key = dismissAs === undefined ? undefined : `dismissed ${dismissAs}`;
  const [dismissed, setDismissed] = useState<string>();
  if (key === undefined) return <Notice banner actions={actions} {...rest} />;
  if (dismissed === key || localStorage.getItem(key) !== null) return null;

  const dismiss = (): void => {
    localStorage.setItem(key, '');
    setDismissed(key);
    focusView();
    onDismiss?.();
  };
  const close = <IconButton icon={X} label="Dismiss" size="small" onClick={dismiss} />;
  return (
    <Notice
      banner
      actions={
        <>
          {actions}
          {close}
        </>
      }
      {...rest}
    />
  );
}
