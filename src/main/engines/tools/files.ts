import { extname } from 'node:path';
import {
  betaReadTool,
  betaWriteTool,
  resolvePath,
} from '@anthropic-ai/sdk/tools/agent-toolset/node';
import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import { isGitFile } from '../../project/rules/paths';
import type { Policy } from '../../permissions/policy';
import { defineTool, effectFrom, type Tool, type ToolContent } from './tool';
import { edited, isBinary, overwritten } from './file-text';
import { withFile } from './open-file';
import { numberedLines } from './read-lines';
import { searchTools, shownPath } from './search';

/** `edit` loads the whole file. Lockfiles and generated code stay below this. */
const MAX_EDIT_BYTES = 5_000_000;
/** As much as git looks at to tell a binary file. */
const SNIFF_BYTES = 8000;
const MEDIA = /^\.(png|jpe?g|gif|webp|pdf)$/i;

const file_path = z.string().min(1).describe('Relative to your worktree, or absolute');

const onFile = (kind: 'read' | 'write' | 'edit'): Tool['effectOf'] =>
  effectFrom(({ file_path: path = '' }) => ({ kind, path }));

interface FileToolOptions {
  readOnly: boolean;
  policy: () => Promise<Policy>;
  instructions?: {
    /** Those of the folders above a file, the first time that they apply. */
    above: (path: string) => Promise<string[]>;
    forget: () => void;
  };
}

/** A file that a call names, once the SDK has found it to lie where the member may go. */
interface Target {
  path: string;
  shown: string;
  confines: { workdir: string; allowedRoots: string[] };
}

export function fileTools({ readOnly, policy, instructions }: FileToolOptions): Tool[] {
  async function on(
    file: string,
    purpose: 'read' | 'change',
    act: (target: Target) => Promise<ToolContent>,
  ): Promise<ToolContent> {
    const { roots, readable } = await policy();
    const workdir = roots.worktree;
    const confines = { workdir, allowedRoots: purpose === 'read' ? readable : [] };
    const path = await resolvePath(confines, file);
    // Checked again here, as a link may have changed while the call waited for consent.
    if (purpose === 'change' && isGitFile(workdir, path)) {
      throw new KumikiError('refused', `${path} belongs to git and cannot be edited.`);
    }
    const content = await act({ path, shown: shownPath(workdir, path), confines });
    return withNotes(content, (await instructions?.above(path)) ?? []);
  }

  const read = defineTool({
    name: 'read',
    description:
      'Read a text file, an image or a PDF. Each line comes after its number and a tab, which are no part of the file. A byte that is not UTF-8 is shown as \uFFFD.',
    readOnly: true,
    effectOf: onFile('read'),
    input: z.object({
      file_path,
      view_range: z
        .array(z.number().int())
        .refine(({ length }) => length === 0 || length === 2, 'give [first, last]')
        .optional()
        .describe('[first, last] line, counted from 1; a last of -1 is the end'),
    }),
    run: (input) => on(input.file_path, 'read', (target) => readFile(target, input.view_range)),
  });

  const write = defineTool({
    name: 'write',
    description:
      'Write a whole text file, and make its folders. A file that exists keeps its line ends and byte-order mark.',
    readOnly: false,
    effectOf: onFile('write'),
    input: z.object({ file_path, content: z.string() }),
    run: ({ file_path, content }) =>
      on(file_path, 'change', async (target) => {
        // Of a file too large to edit, the start tells its line ends.
        const old = await startOf(target.path, MAX_EDIT_BYTES);
        const bytes = old ? overwritten(old, content) : Buffer.from(content);
        await save(target, bytes);
        return `wrote ${bytes.length} bytes to ${target.shown}`;
      }),
  });

  const edit = defineTool({
    name: 'edit',
    description:
      'Replace old_string with new_string in a file. It must be there exactly once, unless you set replace_all. Write plain line ends: the file keeps its own, and all bytes that you leave alone.',
    readOnly: false,
    effectOf: onFile('edit'),
    input: z.object({
      file_path,
      old_string: z.string().min(1).describe('As in the file, without line numbers'),
      new_string: z.string(),
      replace_all: z.boolean().optional(),
    }),
    run: (input) =>
      on(input.file_path, 'change', async (target) => {
        const old = await startOf(target.path, MAX_EDIT_BYTES + 1);
        if (!old) throw missing(target);
        if (old.length > MAX_EDIT_BYTES) {
          throw new KumikiError('refused', `${target.shown} is over 5 MB: change it with bash.`);
        }
        if (isBinary(old)) throw binary(target);
        const { bytes, count } = edited(old, input);
        await save(target, bytes);
        return `edited ${target.shown} (${count} ${count === 1 ? 'place' : 'places'})`;
      }),
  });

  return [read, ...searchTools(policy), ...(readOnly ? [] : [write, edit])].map((tool) => ({
    ...tool,
    onCompaction: instructions?.forget,
  }));
}

const missing = ({ shown }: Target): Error =>
  new KumikiError('not_found', `There is no file ${shown}.`);

const binary = ({ shown }: Target): Error =>
  new KumikiError('invalid', `${shown} is a binary file, or UTF-16: use bash for it.`);

function startOf(path: string, bytes: number): Promise<Buffer | undefined> {
  return withFile(path, async (file, size) => {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(size, bytes)));
    return buffer.subarray(0, bytesRead);
  });
}

async function readFile(target: Target, range: number[] = []): Promise<ToolContent> {
  const { path, confines } = target;
  const start = await startOf(path, SNIFF_BYTES);
  if (!start) throw missing(target);
  if (MEDIA.test(extname(path))) {
    const content = await betaReadTool(confines).run({ file_path: path });
    // Text under such a name is a pointer of Git LFS, for one.
    if (typeof content !== 'string') return content;
  }
  if (isBinary(start)) throw binary(target);
  return (await withFile(path, (file) => numberedLines(file, ...range))) ?? '';
}

/** The SDK's write is atomic, keeps to the worktree and keeps the file's mode. It passes bytes on. */
async function save({ path, confines }: Target, bytes: Buffer): Promise<void> {
  await betaWriteTool(confines).run({ file_path: path, content: bytes as unknown as string });
}

function withNotes(content: ToolContent, notes: string[]): ToolContent {
  const result = content === '' ? '(empty)' : content;
  if (notes.length === 0) return result;
  const blocks = typeof result === 'string' ? [{ type: 'text' as const, text: result }] : result;
  const text = `Not part of the file: these apply to its folder.\n\n${notes.join('\n\n')}`;
  return [...blocks, { type: 'text', text }];
}
