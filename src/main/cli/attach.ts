import { Option } from '@commander-js/extra-typings';
import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { KumikiError, messageOf } from '../../shared/errors';
import { formatSize } from '../../shared/format';
import { LIMITS } from '../../shared/limits';
import { sizeProblem, withAttachments } from '../../shared/messages/attachments';
import type { Cli } from './cli';

export const attachOption = new Option(
  '--attach <file>',
  `attach an image or a file of up to ${formatSize(LIMITS.attachmentBytes)}; may be repeated`,
).argParser((file, earlier: string[] | undefined) => [...(earlier ?? []), file]);

async function requireAttachable(path: string): Promise<void> {
  const stats = await stat(path).catch((error: unknown) => {
    throw new KumikiError('not_found', `${path} cannot be attached: ${messageOf(error)}.`);
  });
  const problem = stats.isFile()
    ? sizeProblem(path, stats.size)
    : `${path} cannot be attached, as it is not a file.`;
  if (problem) throw new KumikiError('invalid', problem);
}

/** Sends the files to the runtime, and gives the text with a link to each. */
export async function attachTo<Text extends string | undefined>(
  cli: Cli,
  text: Text,
  { team, attach = [] }: { team?: string; attach?: string[] },
): Promise<Text | string> {
  if (attach.length === 0) return text;
  for (const path of attach) await requireAttachable(path);
  const links = [];
  for (const path of attach) {
    const base64 = await readFile(path, 'base64');
    links.push(await cli.call('attachment.add', { team, name: basename(path), base64 }));
  }
  return withAttachments(text ?? '', links);
}
