/** What every outside engine's model is sent: letters, and a few words of Kumiki's own. */
import { readFile } from 'node:fs/promises';
import type { Letter } from '../../../shared/messages/letter';
import { SYSTEM } from '../../../shared/names';
import { paragraphs } from '../../lib/text';
import { envelope } from '../envelope';

export type PromptBlock =
  { type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string };

export const fromKumiki = (text: string): string => envelope({ from: SYSTEM, text });

export const GO_ON = fromKumiki(
  'Your turn was cut short. Go on from where you were. A call that has no result may have done all, some or none of its work: check before you repeat it.',
);

export const conversationLost = (briefing: string): string =>
  fromKumiki(
    paragraphs(
      'Your earlier conversation could not be restored. The messages that you had follow again: some are dealt with, so look at your worktree and the tasks before you act.',
      briefing,
    ),
  );

export const textBlock = (text: string): PromptBlock => ({ type: 'text', text });

/** A letter names its image's file too, so one that is gone or cannot be shown is left out. */
export async function blocksOf(letters: Letter[], withImages: boolean): Promise<PromptBlock[]> {
  const blocks: PromptBlock[] = [];
  for (const letter of letters) {
    blocks.push(textBlock(envelope(letter)));
    if (!letter.image || !withImages) continue;
    const data = await readFile(letter.image.path, 'base64').catch(() => undefined);
    if (data) blocks.push({ type: 'image', data, mimeType: letter.image.mediaType });
  }
  return blocks;
}
