import { execa } from 'execa';

/** The disk space of these folders, in bytes. What is missing or cannot be read counts as nothing. */
export async function sizeOf(...absolutePaths: string[]): Promise<number> {
  const { stdout } = await execa('du', ['-skc', ...absolutePaths], { reject: false });
  const total = stdout.trimEnd().split('\n').at(-1) ?? '';
  return (Number.parseInt(total, 10) || 0) * 1024;
}
