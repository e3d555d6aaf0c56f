// What an agent told its model, in the shape that the built-in engine would have sent.

const LETTER = /<kumiki-message from="[^"]*" kind="\w+"[^>]*>\n[^]*?\n<\/kumiki-message>/g;
const MEMBER = /^You are [^\s,]+, (?:a teammate|the lead|a reviewer|the reviewer)\b.*/m;
const SERVED = /^(?:mcp__kumiki(?:__|\/)|mcp_kumiki_|kumiki_)/;
/** Claude Code's own tools, which stand in for the built-in engine's. */
const CAPITALISED = /^(Bash|Read|Write|Edit|Glob|Grep)$/;

const scriptName = (name) =>
  name.replace(SERVED, '').replace(CAPITALISED, (own) => own.toLowerCase());

/** `own:NAME` calls a tool of the agent's own, whether it was offered or not. */
export const agentName = (name, tools) =>
  tools.find((offered) => scriptName(offered) === name) ?? name.replace(/^own:/, '');

const textBlock = (text) => ({ type: 'text', text });
const lettersIn = (text) => (text.match(LETTER) ?? []).map(textBlock);

function blocksOf(item, idOf) {
  if (item.call) {
    const { id, name, input } = item.call;
    return [{ type: 'tool_use', id: idOf(id), name: scriptName(name), input }];
  }
  if (item.result) {
    const { id, text, isError } = item.result;
    const content = text.replace(LETTER, '').trim() || '(nothing)';
    const result = { type: 'tool_result', tool_use_id: idOf(id), content, is_error: !!isError };
    return [result, ...lettersIn(text)];
  }
  // An agent adds much of its own, which would set off a story's cues.
  if (item.role !== 'assistant') return lettersIn(item.text);
  return item.text.trim() ? [textBlock(item.text)] : [];
}

/** An item has a `role`, and a `text`, a `call` or a `result`. */
export function messagesBody({ model, system, items, tools }) {
  const ids = new Map();
  const idOf = (id) => ids.get(id) ?? ids.set(id, `toolu_${ids.size}`).get(id);
  const messages = [];
  for (const item of items) {
    const role = item.role === 'assistant' ? 'assistant' : 'user';
    if (messages.at(-1)?.role !== role) messages.push({ role, content: [] });
    messages.at(-1).content.push(...blocksOf(item, idOf));
  }
  for (const { content } of messages) {
    content.sort((a, b) => (b.type === 'tool_result') - (a.type === 'tool_result'));
    if (content.length === 0) content.push(textBlock('(nothing)'));
  }
  const told = [system, ...items.map(({ text = '' }) => text)].join('\n');
  return {
    model,
    max_tokens: 1000,
    system: [system, MEMBER.exec(told)?.[0]].filter(Boolean).map(textBlock),
    messages,
    tools: [...new Set(tools.map(scriptName))].map((name) => ({
      name: name.replace(/[^\w-]/g, '_'),
      input_schema: { type: 'object' },
    })),
  };
}
