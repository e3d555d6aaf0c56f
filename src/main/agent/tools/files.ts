import { resolve } from 'node:path';
import type Anthropic from '@anthropic-ai/sdk';
import {
  type AgentToolContext,
  betaEditTool,
  betaGlobTool,
  betaGrepTool,
  betaReadTool,
  betaWriteTool,
} from '@anthropic-ai/sdk/tools/agent-toolset/node';
import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import { followLinks, isGitFile, pathMatcher } from '../permissions/paths';
import { hidesFiles, type Policy } from '../permissions/policy';
import { parseInput } from '../tool';
import type { CallContext, Tool, ToolContent } from '../types';
import { withLineEndsOf } from './line-ends';

type SdkTool = ReturnType<typeof betaReadTool>;

/** Lockfiles and generated code pass the SDK's own limit for an edit. */
const MAX_EDIT_BYTES = 5_000_000;

/** How many places in one line of grep are tried as the end of its path. */
const MAX_PATH_ENDS = 4;

const fileInput = z.object({ file_path: z.string() });

type Kind = 'read' | 'search' | 'change';

const TOOLS: [make: (context: AgentToolContext) => SdkTool, kind: Kind][] = [
  [betaReadTool, 'read'],
  [betaGlobTool, 'search'],
  [betaGrepTool, 'search'],
  [betaWriteTool, 'change'],
  [betaEditTool, 'change'],
];

interface FileToolOptions {
  readOnly: boolean;
  policy: () => Promise<Policy>;
  instructions?: {
    /** Those of the folders above a file, the first time that they apply. */
    above: (path: string) => Promise<string[]>;
    forget: () => void;
  };
}

/** The SDK's file tools, which keep to the worktree, with Kumiki's rules around them. */
export function fileTools(options: FileToolOptions): Tool[] {
  const offered = TOOLS.filter(([, kind]) => kind !== 'change' || !options.readOnly);
  return offered.map(([make, kind]) => adapt(make, kind, options));
}

function adapt(
  make: (context: AgentToolContext) => SdkTool,
  kind: Kind,
  { policy, instructions }: FileToolOptions,
): Tool {
  const { name, description, input_schema } = make({ workdir: '/' }) as Anthropic.Tool;
  const schema = z.fromJSONSchema(input_schema as z.core.JSONSchema.JSONSchema);

  async function run({ input, signal }: CallContext): Promise<ToolContent> {
    parseInput(name, schema, input);
    const now = await policy();
    const workdir = now.roots.worktree;
    const context: AgentToolContext =
      kind === 'change'
        ? { workdir, maxFileBytes: MAX_EDIT_BYTES }
        : { workdir, allowedRoots: now.readable };
    // Of a tool runner's context, these tools use only the signal.
    const runner = { signal } as Parameters<SdkTool['run']>[1];
    const tool = make(context);
    if (kind === 'search') return withoutHiddenFiles(await tool.run(input, runner), name, now);

    const path = await followLinks(resolve(workdir, fileInput.parse(input).file_path));
    // Checked again here, as a link may have changed while the call waited for consent.
    if (kind === 'change' && isGitFile(workdir, path)) {
      throw new KumikiError('refused', `${path} belongs to git and cannot be edited.`);
    }
    const fitted = name === 'edit' ? await withLineEndsOf(path, input, MAX_EDIT_BYTES) : input;
    const content = await tool.run(fitted, runner);
    return withNotes(content, (await instructions?.above(path)) ?? []);
  }

  return {
    definition: { name, description, input_schema },
    readOnly: kind !== 'change',
    run,
    onCompaction: instructions?.forget,
  };
}

function withNotes(content: ToolContent, notes: string[]): ToolContent {
  const result = content === '' ? '(empty)' : content;
  if (notes.length === 0) return result;
  const blocks = typeof result === 'string' ? [{ type: 'text' as const, text: result }] : result;
  const text = `Not part of the file: these apply to its folder.\n\n${notes.join('\n\n')}`;
  return [...blocks, { type: 'text', text }];
}

/**
 * Drops the lines about files that a Read rule denies or asks for, without a word: even a count
 * would tell what they hold.
 */
async function withoutHiddenFiles(
  content: ToolContent,
  tool: string,
  { rules, roots }: Policy,
): Promise<ToolContent> {
  if (typeof content !== 'string' || !hidesFiles(rules)) return content;

  const lines = content.split('\n').map((text) => ({ text, paths: pathsIn(text, tool) }));
  const matchers = [
    pathMatcher(rules, 'deny', 'read', roots),
    pathMatcher(rules, 'ask', 'read', roots),
  ];
  const hidden = new Set<string>();
  for (const path of new Set(lines.flatMap(({ paths }) => paths))) {
    const spellings = [resolve(path), await followLinks(path)];
    if (matchers.some((match) => spellings.some(match))) hidden.add(path);
  }
  const kept = lines.filter(({ paths }) => !paths.some((path) => hidden.has(path)));
  const text = kept.map((line) => line.text).join('\n');
  return text.trim() === '' ? 'no matches' : text;
}

/** A line of grep starts with a path, which may itself look like the `:12:` that ends it. */
function pathsIn(line: string, tool: string): string[] {
  if (!line.startsWith('/')) return [];
  if (tool === 'glob') return [line];
  const ends = [...line.matchAll(/:(?=\d+:| binary| WARNING)/g)].slice(0, MAX_PATH_ENDS);
  return ends.map(({ index }) => line.slice(0, index));
}
