import { isatty } from 'node:tty';
import picocolors from 'picocolors';
import stringWidth from 'string-width';
import { formatCost, formatTokens } from '../../shared/format';
import { cacheShare, type Usage } from '../../shared/agent/usage';
import { quoteIfNeeded } from '../lib/quote';

const { env } = process;
export const color = picocolors.createColors(
  isatty(1) && isatty(2) && !env.NO_COLOR && env.TERM !== 'dumb',
);

/** Control characters but for tab and newline, and the marks that reorder a line. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

const escaped = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text that cannot steer a terminal. What could is spelled out, so nothing hides from the user. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, escaped);
}

/** The same for text that Kumiki has coloured, in case a part of it was not made printable. */
export function printableInColor(text: string): string {
  if (!color.isColorSupported) return printable(text);
  // eslint-disable-next-line no-control-regex -- Bold, dim and the colours, and their ends.
  const parts = text.split(/(\u001B\[(?:1|2|22|3[1-69])m)/);
  return parts.map((part, at) => (at % 2 === 1 ? part : printable(part))).join('');
}

/** A copy of JSON data with every string made printable, also its keys. */
export function printableCopy<Value>(value: Value): Value {
  const json = JSON.stringify(value, (_key, item: unknown) => {
    if (typeof item === 'string') return printable(item);
    if (typeof item !== 'object' || item === null || Array.isArray(item)) return item;
    return Object.fromEntries(Object.entries(item).map(([key, one]) => [printable(key), one]));
  });
  return JSON.parse(json) as Value;
}

/** JSON that parses to the same value, with the controls that `stringify` leaves also escaped. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(UNPRINTABLE, escaped);
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function indent(text: string, prefix = '  '): string {
  return prefix + text.trimEnd().replaceAll('\n', `\n${prefix}`);
}

/** The lines that are there, joined. */
export function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter((part) => typeof part === 'string').join('\n');
}

/** Aligned columns, whatever the script or colour of the cells. */
export function table(rows: string[][], header?: string[]): string {
  const all = [...(header ? [header.map(color.dim)] : []), ...rows].map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of all) {
    row.slice(0, -1).forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, stringWidth(cell));
    });
  }
  const pad = (cell: string, column: number): string => {
    const width = widths[column];
    return width === undefined ? cell : cell + ' '.repeat(width - stringWidth(cell));
  };
  return all.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** Names and values in two columns. One with no value is left out. */
export function facts(values: Record<string, string | false | undefined>): string {
  const rows = Object.entries(values).flatMap(([name, value]) =>
    value ? [[color.dim(name), value]] : [],
  );
  return indent(table(rows));
}

export function clock(at: number): string {
  return new Date(at).toTimeString().slice(0, 8);
}

export function showTokens({ input, output, cacheRead, cacheWrite }: Usage): string {
  return formatTokens(input + output + cacheRead + cacheWrite);
}

/** With the share of the input that was read from the cache. */
export function showCostAndCache(usage: Usage): string {
  const share = cacheShare(usage);
  return share ? `${showCost(usage)} (${share})` : showCost(usage);
}

export function showCost({ cost }: Usage): string {
  return cost === null ? 'unknown' : formatCost(cost);
}

let hostOption: string[] = [];

export function setHostOfCommandLines(host: string): void {
  hostOption = ['--host', host];
}

function pastable(args: string[]): string {
  // Whoever needs npx to start it does not have it on their PATH.
  const program = env.npm_lifecycle_event === 'npx' ? 'npx kumiki' : 'kumiki';
  return [program, ...args.map((arg) => quoteIfNeeded(printable(arg)))].join(' ');
}

/** A `kumiki` command that can be pasted into a shell. It goes to the same host as this one. */
export const commandLine = (...args: string[]): string => pastable([...hostOption, ...args]);

/** The same for `kumiki host`. */
export const hostCommandLine = (...args: string[]): string => pastable(['host', ...args]);
