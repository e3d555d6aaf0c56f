import type { ImageType } from '../../shared/messages/attachments';

const STARTS: [ImageType, RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];

/** By its first bytes, as the API judges it, and not by its name. */
export function imageTypeOf(bytes: Buffer): ImageType | undefined {
  const start = bytes.toString('hex', 0, 12);
  return STARTS.find(([, pattern]) => pattern.test(start))?.[0];
}
