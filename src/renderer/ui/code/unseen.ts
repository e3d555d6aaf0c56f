/**
 * Characters that would make code read differently from how it runs: controls, bidi marks and the
 * like. A joiner after a character outside ASCII is left alone, as emoji and many scripts need it.
 */
const UNSEEN = /((?![\t\n]|\r\n|\r$|(?<=\P{ASCII})\p{Join_Control})[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;

function nameOf(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** The text in parts. Every second one is the name of a character that cannot be seen. */
export function splitAtUnseen(text: string): string[] {
  return text.split(UNSEEN).map((part, index) => (index % 2 === 0 ? part : nameOf(part)));
}
