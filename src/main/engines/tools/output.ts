import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cutMiddle, estimateTokens, lengthFor } from '../../lib/text';
import type { ToolContent } from './tool';

/** The most that one result adds to the context: this many tokens, and this share of the window. */
const MAX_TOKENS = 20_000;
const MAX_SHARE = 1 / 8;
/** `read` takes whole lines, so a longer one could never be read in parts. */
const LONG_LINE = /[^\n]{2000}(?=[^\n])/gu;

export const outputTextOf = (content: ToolContent): string =>
  typeof content === 'string'
    ? content
    : content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');

async function keep(text: string, dir: string, key: string): Promise<string> {
  const path = join(dir, `${key}.txt`);
  const wrapped = text.replace(LONG_LINE, '$&\n');
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await writeFile(path, wrapped);
  const lines = wrapped.split('\n').length;
  return `All ${lines} lines are in ${path}: use grep, or read with a view_range.`;
}

/** Cuts the middle out of a long result, and says where all of it is. */
export async function fitOutput(
  content: ToolContent,
  { key, dir, contextWindow = Infinity }: { key: string; dir?: string; contextWindow?: number },
): Promise<ToolContent> {
  const text = outputTextOf(content);
  const tokens = Math.min(MAX_TOKENS, contextWindow * MAX_SHARE);
  if (estimateTokens(text) <= tokens) return content;

  const length = lengthFor(text, tokens);
  const unkept = 'Ask for less to see them.';
  const pointer = dir === undefined ? unkept : await keep(text, dir, key).catch(() => unkept);
  const cut = cutMiddle(text, length, `${text.length - length} characters left out. ${pointer}`);
  const media = typeof content === 'string' ? [] : content.filter(({ type }) => type !== 'text');
  return media.length > 0 ? [{ type: 'text', text: cut }, ...media] : cut;
}
