/** As one word of a shell command. */
export const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** The same for a line that is read, or matched against rules. */
export const quoteIfNeeded = (text: string): string =>
  /^(?!\w+=)[\p{L}\p{N}_%+,./:=@-]+$/u.test(text) ? text : quote(text);
