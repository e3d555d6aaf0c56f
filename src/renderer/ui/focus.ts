/** The open view takes the keys, unless it has them. A request's card never gets them this way. */
export function focusView(): void {
  const view = document.querySelector<HTMLElement>('[data-view]');
  if (!view || view.contains(document.activeElement)) return;
  const tasks = view.querySelector<HTMLElement>('[data-tasks]');
  (tasks ?? view.querySelector<HTMLElement>('[data-view-start]'))?.focus({ preventScroll: true });
}

/** For when what had the focus may be gone: `opener` gets it, or else what is in front. */
export function recoverFocus(opener?: Element | null): void {
  const isLost = (): boolean => document.activeElement === document.body;
  if (isLost() && opener instanceof HTMLElement) opener.focus();
  if (!isLost()) return;
  const dialog = [...document.querySelectorAll<HTMLElement>('[role$=dialog]')].at(-1);
  if (dialog) dialog.focus();
  else focusView();
}
