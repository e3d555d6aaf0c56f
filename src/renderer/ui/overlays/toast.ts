import { create } from 'zustand';
import { messageOf } from '../../../shared/errors';
import { withoutFlags } from '../format';

interface ToastOptions {
  /** An error stays until it is dismissed. */
  error?: boolean;
  /** So does this. */
  stays?: boolean;
  action?: { label: string; run: () => unknown };
}

export interface Toast extends ToastOptions {
  text: string;
  /** It is older than the dialog that is open, and so is not shown over it. */
  behindDialogs?: boolean;
}

const MOST_TOASTS = 3;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

export function dismissToast(text: string): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((shown) => shown.text !== text) }));
}

export function toast(words: string, options: ToastOptions = {}): void {
  const text = withoutFlags(words);
  dismissToast(text);
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts, { text, ...options }].slice(-MOST_TOASTS),
  }));
}

export function putToastsBehindDialogs(): void {
  useToasts.setState(({ toasts }) => ({
    toasts: toasts.map((shown) => ({ ...shown, behindDialogs: true })),
  }));
}

export function toastError(error: unknown): void {
  toast(messageOf(error), { error: true });
}

/** For work that nothing waits on: a failure is shown in a toast. */
export function attempt(work: Promise<unknown>): void {
  work.catch(toastError);
}
