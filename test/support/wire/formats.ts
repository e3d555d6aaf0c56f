// Each format reads a request as a conversation, and writes a reply of the Messages API as its own.
import { ReplyStream } from '../server/reply';

const partsOf = (content = []) => (typeof content === 'string' ? [{ text: content }] : content);
const textOf = (content) =>
  partsOf(content)
    .map(({ text, type }) => text ?? `[${type}]`)
    .join('\n');

const STREAM = { 'content-type': 'text/event-stream' };
const JSON_BODY = { 'content-type': 'application/json' };
const inputTokens = (usage) =>
  usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;

const messages = {
  path: /\/v1\/messages$/,
  read: (body) => ({
    model: body.model,
    system: textOf(body.system),
    tools: (body.tools ?? []).map(({ name }) => name),
    items: body.messages.flatMap(({ role, content }) =>
      partsOf(content).flatMap((block) => {
        if (block.type === 'tool_use') return { role, call: block };
        if (block.type !== 'tool_result') return 'text' in block ? { role, text: block.text } : [];
        const { tool_use_id: id, is_error: isError } = block;
        return { role, result: { id, text: textOf(block.content), isError } };
      }),
    ),
  }),
  async write(response, reply, { body }) {
    if (!body.stream) return void response.writeHead(200, JSON_BODY).end(JSON.stringify(reply));
    const { content, stop_reason: stopReason, usage } = reply;
    const stream = new ReplyStream(response, { ...reply, content: [], stop_reason: null });
    await stream.finish({ content, stopReason, tokens: usage.output_tokens }, 0);
  },
};

const isInstruction = ({ role }) => role === 'developer' || role === 'system';

/** A call's `input.raw` is free text, as Codex's `apply_patch` takes. */
const responses = {
  path: /\/responses$/,
  read: ({ model, instructions = '', input, tools = [] }) => ({
    model,
    system: [instructions, ...input.filter(isInstruction).map(({ content }) => textOf(content))]
      .join('\n')
      .trim(),
    tools: [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(
      (tool) => tool.tools?.map(({ name }) => `${tool.name}/${name}`) ?? tool.name ?? tool.type,
    ),
    items: input.flatMap((item) => {
      const { type, role, call_id: id, namespace, name } = item;
      if (type.endsWith('_call_output')) return { result: { id, text: textOf(item.output) } };
      if (type.endsWith('_call')) {
        const input = item.arguments ? JSON.parse(item.arguments) : { raw: item.input };
        const call = { id, name: namespace ? `${namespace}/${name}` : name, input };
        return { role: 'assistant', call };
      }
      return type === 'message' && !isInstruction(item) ? { role, text: textOf(item.content) } : [];
    }),
  }),
  write(response, { id, content, usage }) {
    response.writeHead(200, STREAM);
    const send = (type, data) =>
      response.write(`data: ${JSON.stringify({ type: `response.${type}`, ...data })}\n\n`);
    send('created', { response: { id } });
    for (const [index, block] of content.entries()) {
      const [start, delta, end] = responseItem(block);
      const item = { ...start, id: `${start.type.slice(0, 3)}_${id}${index}` };
      send('output_item.added', { item });
      if (delta) send(delta.type, { item_id: item.id, delta: delta.text, summary_index: 0 });
      send('output_item.done', { item: { ...item, ...end } });
    }
    const [input_tokens, { output_tokens }] = [inputTokens(usage), usage];
    const total_tokens = input_tokens + output_tokens;
    send('completed', { response: { id, usage: { input_tokens, output_tokens, total_tokens } } });
    response.end();
  },
};

/** An item as it starts, what streams into it, and what it has at the end. */
function responseItem({ type, id, name, input, thinking, text = thinking }) {
  if (type === 'text') {
    return [
      { type: 'message', role: 'assistant', content: [] },
      { type: 'output_text.delta', text },
      { content: [{ type: 'output_text', text }] },
    ];
  }
  if (type === 'thinking') {
    return [
      { type: 'reasoning', summary: [] },
      { type: 'reasoning_summary_text.delta', text },
      { summary: [{ type: 'summary_text', text }] },
    ];
  }
  const [tool, namespace] = name.split('/').reverse();
  const call =
    'raw' in input
      ? { type: 'custom_tool_call', input: input.raw }
      : { type: 'function_call', arguments: JSON.stringify(input) };
  return [{ ...call, call_id: id, name: tool, namespace }];
}

const gemini = {
  path: /\/models\/(.+):(?:streamG|g)enerateContent$/,
  read: ({ systemInstruction, contents, tools = [] }, path) => ({
    model: gemini.path.exec(path)[1],
    system: textOf(systemInstruction?.parts),
    tools: tools.flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
    items: contents.flatMap((content) =>
      content.parts.flatMap(({ text, thought, functionCall: call, functionResponse: result }) => {
        const role = content.role === 'model' ? 'assistant' : 'user';
        if (call) return { role, call: { ...call, input: call.args } };
        if (!result) return text && !thought ? { role, text } : [];
        const { output, error } = result.response;
        return { role, result: { id: result.id, text: error ?? output ?? '', isError: !!error } };
      }),
    ),
  }),
  write(response, { content, usage }, { path }) {
    const parts = content.map(({ type, name, input, thinking, text }) => {
      if (type === 'tool_use') return { functionCall: { name, args: input } };
      return type === 'thinking' ? { thought: true, text: thinking } : { text };
    });
    const usageMetadata = {
      promptTokenCount: inputTokens(usage),
      candidatesTokenCount: usage.output_tokens,
    };
    const chunk = (parts, end) =>
      JSON.stringify({
        candidates: [{ content: { role: 'model', parts }, finishReason: end ? 'STOP' : undefined }],
        usageMetadata: end ? usageMetadata : undefined,
      });
    if (!path.includes(':stream')) {
      return void response.writeHead(200, JSON_BODY).end(chunk(parts, true));
    }
    const events = parts.map((part) => `data: ${chunk([part], part === parts.at(-1))}\n\n`);
    response.writeHead(200, STREAM).end(events.join(''));
  },
};

export const FORMATS = [messages, responses, gemini];
