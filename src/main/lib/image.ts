import { imageDimensionsFromData } from 'image-dimensions';
import { type ImageType, imageTypeSchema } from '../../shared/messages/attachments';

/** The API takes 5 MB of base64, and this many pixels a side. */
const MAX_BYTES = 3_750_000;
const MAX_PIXELS = 8000;

const IS_WHOLE: Record<ImageType, (bytes: Buffer) => boolean> = {
  'image/png': (bytes) => bytes.includes('IEND'),
  'image/jpeg': (bytes) =>
    bytes.lastIndexOf('ffd9', -1, 'hex') > bytes.lastIndexOf('ffda', -1, 'hex'),
  'image/gif': (bytes) => bytes.at(-1) === 0x3b,
  'image/webp': (bytes) => bytes.length >= bytes.readUInt32LE(4) + 8,
};

/** By its bytes, as the API judges it, and not by its name. */
export function imageIn(
  bytes: Buffer,
): { type: ImageType; problem?: 'too large' | 'damaged' } | undefined {
  const found = imageDimensionsFromData(bytes);
  const { data: type } = imageTypeSchema.safeParse(`image/${found?.type}`);
  if (!found || !type) return undefined;
  if (!IS_WHOLE[type](bytes)) return { type, problem: 'damaged' };
  const fits = bytes.length <= MAX_BYTES && Math.max(found.width, found.height) <= MAX_PIXELS;
  return fits ? { type } : { type, problem: 'too large' };
}
