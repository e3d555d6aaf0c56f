import { isMac } from './bridge';

const NAMES: Record<string, string> = {
  Escape: 'Esc',
  ArrowUp: '↑',
  ArrowDown: '↓',
  ArrowLeft: '←',
  ArrowRight: '→',
  ...(isMac
    ? { Mod: '⌘', Shift: '⇧', Alt: '⌥', Enter: '↩', Backspace: '⌫', Delete: '⌦' }
    : { Mod: 'Ctrl', Delete: 'Del' }),
};

/** `Mod+K` as this system writes it. */
export function formatKeys(keys: string): string {
  return keys
    .split('+')
    .map((key) => NAMES[key] ?? key)
    .join(isMac ? '' : '+');
}

/** With a Cyrillic or Greek layout, say, a letter key counts as the Latin one in its place. */
function pressedKey({ key, code }: KeyboardEvent): string {
  const isOtherScript = /^\p{L}$/u.test(key) && !/\p{Script=Latin}/u.test(key);
  return (isOtherScript ? code.replace(/^Key/, '') : key).toLowerCase();
}

export function matchesKeys(event: KeyboardEvent, keys: string): boolean {
  const parts = keys.split('+');
  const key = parts.at(-1) ?? '';
  const [mod, otherMod] = isMac ? [event.metaKey, event.ctrlKey] : [event.ctrlKey, event.metaKey];
  // Whether a sign or a digit takes Shift depends on the keyboard's layout.
  const shiftCounts = /^[a-z]/i.test(key);
  return (
    pressedKey(event) === (key === 'Space' ? ' ' : key.toLowerCase()) &&
    mod === parts.includes('Mod') &&
    !otherMod &&
    event.altKey === parts.includes('Alt') &&
    (!shiftCounts || event.shiftKey === parts.includes('Shift'))
  );
}
