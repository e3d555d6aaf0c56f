import { useEffect, useState } from 'react';
import { recoverFocus } from '../focus';

/** For a series of dialogs, of which only the first knows where the focus came from. */
export function useReturnFocus(): void {
  const [opener] = useState(document.activeElement);
  useEffect(() => () => recoverFocus(opener), [opener]);
}
