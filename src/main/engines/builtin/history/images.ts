import { readFile } from 'node:fs/promises';
import type Anthropic from '@anthropic-ai/sdk';
import type { Letter } from '../../../../shared/messages/letter';
import type { TranscriptEntry } from '../../log/transcript';

/** By the id of the letter that each came with. */
export type Images = ReadonlyMap<string, Anthropic.ImageBlockParam | undefined>;

/** In base64. The API takes 32 MB in a request, and the letter names the file of any past this. */
const ALL_IMAGES_LENGTH = 16_000_000;

async function load(
  { path, mediaType }: NonNullable<Letter['image']>,
  room: number,
): Promise<Anthropic.ImageBlockParam | undefined> {
  const data = await readFile(path, 'base64').catch(() => '');
  if (data === '' || data.length > room) return undefined;
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data } };
}

/** The attached images of a conversation. Those that are `known` are not read again. */
export async function imagesOf(entries: TranscriptEntry[], known: Images): Promise<Images> {
  const images = new Map<string, Anthropic.ImageBlockParam | undefined>();
  let room = ALL_IMAGES_LENGTH;
  for (const entry of entries) {
    if (entry.type !== 'letter' || !entry.letter.image) continue;
    const { id, image } = entry.letter;
    const block = known.has(id) ? known.get(id) : await load(image, room);
    if (block?.source.type === 'base64') room -= block.source.data.length;
    images.set(id, block);
  }
  return images;
}
