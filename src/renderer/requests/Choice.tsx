import type { ComponentProps, ReactNode } from 'react';
import { Button } from '../ui/controls/Button';
import type { Answering } from './useAnswering';

interface ChoiceProps extends ComponentProps<typeof Button> {
  /** Given if it answers at once, and so must wait until its card is ready. */
  answering?: Answering;
}

/** A card's button, which its `keys` press too. */
export function Choice({ answering, ...button }: ChoiceProps): ReactNode {
  const waits = answering && (!answering.ready || answering.busy);
  return <Button aria-keyshortcuts={button.keys} aria-disabled={waits} {...button} />;
}
