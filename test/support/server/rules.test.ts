import Anthropic from '@anthropic-ai/sdk';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { call, cast, on, startScriptedServer, story, think } from '../model';

async function start(script = 'Hello there, how are you?', options = {}) {
  const server = await startScriptedServer({ script, ...options });
  onTestFinished(server.close);
  const sdk = new Anthropic({ baseURL: server.url, apiKey: 'made-up', maxRetries: 0 });
  const ask = (params = {}) =>
    sdk.messages
      .stream({ model: 'claude-opus-5-6', max_tokens: 100, messages: [user('Hi')], ...params })
      .finalMessage();
  return { server, sdk, ask };
}

const user = (...content) => ({ role: 'user', content: content.map(block) });
const assistant = (...content) => ({ role: 'assistant', content: content.map(block) });
const block = (text) => (typeof text === 'string' ? { type: 'text', text } : text);
const marked = (text) => ({ type: 'text', text, cache_control: { type: 'ephemeral' } });
const use = { type: 'tool_use', id: 'toolu_1', name: 'read', input: {} };
const result = { type: 'tool_result', tool_use_id: 'toolu_1', content: 'ok' };
const tool = (more) => ({ name: 'read', input_schema: { type: 'object' }, ...more });
const schema = (more) => ({ tools: [tool({ input_schema: { type: 'object', ...more } })] });
const after = (...content) => ({ messages: [user('Hi'), assistant(use), user(...content)] });

test('streams text and calls that the SDK puts together again', async () => {
  const { ask } = await start([
    '日本語も 😀 そのまま届きますように',
    call('read', { path: 'a"b' }),
  ]);
  expect(await ask(after(result))).toMatchObject({
    stop_reason: 'tool_use',
    content: [{ text: '日本語も 😀 そのまま届きますように' }, { input: { path: 'a"b' } }],
  });
});

test.each([
  ['a call without its result', after('Go on'), 'without `tool_result`'],
  ['text before a result', after('Go on', result), 'without `tool_result`'],
  ['two results for one call', after(result, result), 'unexpected `tool_use_id`'],
  ['a result without its call', { messages: [user(result)] }, 'unexpected `tool_use_id`'],
  ['an empty error', after({ ...result, content: '', is_error: true }), 'cannot be empty'],
  ['an empty text block', { messages: [user('')] }, 'non-whitespace'],
  ['an empty message', { messages: [user()] }, 'non-empty'],
  ['half a surrogate pair', { messages: [user('\ud83d')] }, 'surrogate'],
  ['a prefill', { messages: [user('Hi'), assistant('Well')] }, 'prefill'],
  ['a bad tool name', { tools: [tool({ name: 'a.b' })] }, 'tools.0.name'],
  ['one tool name twice', { tools: [tool(), tool()] }, 'unique'],
  ['a schema that is no object', schema({ type: 'string' }), 'input_schema.type'],
  ['a union at the top of a schema', schema({ anyOf: [{}] }), 'top level'],
  ['an unknown type in a schema', schema({ properties: { a: { type: 'text' } } }), 'properties.a'],
  ['five breakpoints', { system: [...'abcde'].map(marked) }, 'maximum of 4'],
  ['an unknown field', { temperature: 1 }, 'temperature'],
  ['more output than the model has', { max_tokens: 1e6 }, 'max_tokens'],
  ['more input than the model takes', { messages: [user('x'.repeat(9e5))] }, 'too long'],
])('answers 400 to %s', async (_name, params, message) => {
  const { ask } = await start();
  await expect(ask(params)).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining(message),
  });
});

test('takes a thinking block back only unchanged, and after what it first followed', async () => {
  const { ask } = await start([think('Let me see.'), 'Yes.']);
  const [thought, text] = (await ask()).content;
  const replay = (first, block) => ({
    messages: [user(first), assistant(block, text), user('So?')],
  });

  await expect(ask(replay('Hi', thought))).resolves.toBeDefined();
  await expect(ask(replay('Hi', { ...thought, thinking: 'Hm.' }))).rejects.toThrow('signature');
  await expect(ask(replay('Ho', thought))).rejects.toThrow('signature');
  await expect(ask({ ...replay('Hi', thought), system: 'New' })).rejects.toThrow('signature');
});

test('refuses a wrong key, and can do without the models route', async () => {
  await expect((await start('', { key: 'other' })).ask()).rejects.toMatchObject({ status: 401 });
  expect((await (await start()).sdk.models.list()).data).toHaveLength(2);
  const { sdk } = await start('', { modelsRoute: false });
  await expect(sdk.models.list()).rejects.toMatchObject({ status: 404 });
});

describe('the prompt cache', () => {
  const long = 'word '.repeat(1000);
  const read = async (asked) => (await asked).usage.cache_read_input_tokens;

  test('is read for the same prefix and model only', async () => {
    const { ask } = await start();
    const { usage } = await ask({ system: [marked(long)] });
    expect(usage.cache_creation_input_tokens).toBeGreaterThan(1024);
    expect(await read(ask({ system: [marked(long)] }))).toBe(usage.cache_creation_input_tokens);
    expect(await read(ask({ system: [marked(long)], tools: [tool()] }))).toBe(0);
    expect(await read(ask({ system: [marked(long)], model: 'claude-sonnet-5-6' }))).toBe(0);
    expect(await read(ask({ system: long }))).toBe(0);
  });

  test('leaves out a prefix below the minimum length', async () => {
    const { ask } = await start();
    await ask({ system: [marked('Short')] });
    expect(await read(ask({ system: [marked('Short')] }))).toBe(0);
  });

  test('looks back twenty blocks', async () => {
    const { ask } = await start();
    const further = (count) => ({ messages: [user(long, ...Array(count).fill('a'), marked('b'))] });
    await ask({ messages: [user(marked(long))] });
    expect(await read(ask(further(19)))).toBe(0);
    expect(await read(ask(further(18)))).toBeGreaterThan(0);
  });

  test('forgets after five minutes', async () => {
    const { ask } = await start();
    await ask({ system: [marked(long)] });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 301_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await read(ask({ system: [marked(long)] }))).toBe(0);
  });
});

test('a story plays a scene for each letter, and finds its place from the history', async () => {
  const { ask } = await start(
    cast({
      alice: story(
        on('Start', 'Ready.'),
        on(/is yours/, ({ task }) => call('work', task), 'Finished.'),
      ),
    }),
  );
  const system = 'You are alice, a developer.';
  const messages = [user('Start', 'Task #7 is yours: Cart')];
  const first = await ask({ system, messages });
  expect(first.content).toMatchObject([{ name: 'work', input: { id: '7', subject: 'Cart' } }]);

  messages.push(assistant(use), user(result));
  expect((await ask({ system, messages })).content).toMatchObject([{ text: 'Finished.' }]);
  expect((await ask({ messages })).content).toMatchObject([{ text: 'Done.' }]);
});
