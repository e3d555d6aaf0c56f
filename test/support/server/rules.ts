import type { RequestBlock, Body } from './body';
import { EMPTY_PREFIX, type Prefix, signatureOf } from './prompt';

const MAX_BREAKPOINTS = 4;

/** The first rule of the API that a well-shaped request breaks. */
export function brokenRule(body: Body, prefixes: Prefix[]): string | undefined {
  return checkTools(body) ?? checkSlots(body) ?? checkMarkers(prefixes) ?? checkThinking(prefixes);
}

function checkTools({ tools, tool_choice }: Body): string | undefined {
  if (new Set(tools.map(({ name }) => name)).size < tools.length) {
    return 'tools: Tool names must be unique.';
  }
  if (tool_choice && tool_choice.type !== 'none' && tools.length === 0) {
    return 'tool_choice may only be specified while providing tools.';
  }
  return undefined;
}

/** Messages of one role in a row count as one. */
function turnsOf({ messages }: Body): { role: string; blocks: RequestBlock[] }[] {
  const turns: { role: string; blocks: RequestBlock[] }[] = [];
  for (const { role, content } of messages) {
    const last = turns.at(-1);
    if (last?.role === role) last.blocks.push(...content);
    else turns.push({ role, blocks: [...content] });
  }
  return turns;
}

function checkSlots(body: Body): string | undefined {
  const turns = turnsOf(body);
  if (turns.at(-1)?.role !== 'user') {
    return 'This model does not support assistant message prefill. The conversation must end with a user message.';
  }
  const used = new Set<string>();
  const open = new Set<string>();
  for (const [index, { role, blocks }] of turns.entries()) {
    const at = `messages.${index}`;
    for (const block of blocks) {
      if (block.type === 'tool_use') {
        if (used.has(block.id)) return `${at}: \`tool_use\` ids must be unique: ${block.id}.`;
        used.add(block.id);
        open.add(block.id);
      } else if (block.type === 'tool_result') {
        if (!open.delete(block.tool_use_id)) {
          return `${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${block.tool_use_id}.`;
        }
      } else if (role === 'user' && open.size > 0) {
        break;
      }
    }
    if (role === 'user' && open.size > 0) {
      return `${at}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${[...open].join(', ')}.`;
    }
    if (blocks.at(-1)?.type === 'thinking') {
      return `${at}: The final block in an assistant message cannot be \`thinking\`.`;
    }
  }
  return undefined;
}

function checkMarkers(prefixes: Prefix[]): string | undefined {
  const lifetimes = prefixes.flatMap(({ breakpoint }) => breakpoint ?? []);
  if (lifetimes.length > MAX_BREAKPOINTS) {
    return `A maximum of ${MAX_BREAKPOINTS} blocks with cache_control may be provided. Found ${lifetimes.length}.`;
  }
  if (lifetimes.includes('5m') && lifetimes.indexOf('5m') < lifetimes.lastIndexOf('1h')) {
    return "A ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.";
  }
  return undefined;
}

function checkThinking(prefixes: Prefix[]): string | undefined {
  const altered = prefixes.some(({ block }, index) => {
    const before = prefixes[index - 1] ?? EMPTY_PREFIX;
    if (block?.type === 'redacted_thinking') return block.data !== signatureOf(before, '');
    return block?.type === 'thinking' && block.signature !== signatureOf(before, block.thinking);
  });
  return altered
    ? 'Invalid `signature` in `thinking` block. The block was changed, or is bound to a different conversation.'
    : undefined;
}
