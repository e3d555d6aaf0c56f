export const isBlank = (text: string): boolean => !/\S/.test(text);

export const paragraphs = (...parts: (string | undefined | false)[]): string =>
  parts.filter(Boolean).join('\n\n');

/** Errs on the high side: code takes about 3.5 bytes a token, and so does Japanese. */
const BYTES_A_TOKEN = 3;

export const estimateTokens = (text: string): number =>
  Math.ceil(Buffer.byteLength(text) / BYTES_A_TOKEN);

/** How many characters of this text make about that many tokens. */
export const lengthFor = (text: string, tokens: number): number =>
  Math.floor((text.length * tokens) / Math.max(1, estimateTokens(text)));

/** The start and the end of a text, `length` characters in all, with a notice between them. */
export function cutMiddle(text: string, length: number, notice: string): string {
  const head = Math.ceil(length * 0.7);
  return `${text.slice(0, head)}\n[${notice}]\n${text.slice(text.length - (length - head))}`;
}
