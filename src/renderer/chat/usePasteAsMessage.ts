import { type RefObject, useEffect } from 'react';

/** With a log open, a paste outside any field goes to its message field: the focused log's, or the first's. */
export function usePasteAsMessage(composer: RefObject<HTMLTextAreaElement | null>): void {
  useEffect(() => {
    function paste(event: ClipboardEvent): void {
      const { activeElement } = document;
      const { clipboardData } = event;
      const field = composer.current;
      const chat = activeElement?.closest('[data-chat]') ?? document.querySelector('[data-chat]');
      const isTaken = activeElement?.closest('input, textarea, [role$="dialog"]');
      if (isTaken || !field || !chat?.contains(field)) return;
      event.preventDefault();
      field.focus();
      // The field takes any files itself.
      const again = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true });
      if (!field.dispatchEvent(again)) return;
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- No other edit can be undone.
      document.execCommand('insertText', false, clipboardData?.getData('text/plain'));
    }
    document.addEventListener('paste', paste);
    return () => document.removeEventListener('paste', paste);
  }, [composer]);
}
