import { type ComponentProps, type ReactNode, useState } from 'react';
import { runAction, useAction } from '../../state/actions';
import { Button } from '../../ui/controls/Button';

/** The button of a registered action; nothing while that is not on offer. */
export function ActionButton({
  action: id,
  children,
  ...rest
}: { action: string } & ComponentProps<typeof Button>): ReactNode {
  const action = useAction(id);
  const [busy, setBusy] = useState(false);
  if (!action || action.enabled === false) return null;

  function run(): void {
    setBusy(true);
    void runAction(id).finally(() => setBusy(false));
  }
  return (
    <Button busy={busy} onClick={run} {...rest}>
      {children ?? action.title}
    </Button>
  );
}
