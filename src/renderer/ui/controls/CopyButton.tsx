import { Check, Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { callApi } from '../../state/bridge';
import { Button } from './Button';
import { attempt } from '../overlays/toast';

interface CopyButtonProps {
  text: string;
  label?: string;
  className?: string;
}

/** A log holds many of these, so it does without the weight of a tooltip. */
export function CopyButton({ text, label = 'Copy', className }: CopyButtonProps): ReactNode {
  const [copied, setCopied] = useState(false);

  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);

  return (
    <Button
      className={className}
      style={{ width: 'var(--control-sm)', padding: 0 }}
      variant="ghost"
      size="small"
      icon={copied ? Check : Copy}
      aria-label={copied ? 'Copied' : label}
      title={label}
      onClick={() => attempt(callApi('desktop.copy', { text }).then(() => setCopied(true)))}
    />
  );
}
