import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { makeApi } from '../store/api';
import { get, put } from '../store/support';

export const OLD = { version: '2.1.47', team: 'cart-fix', ids: ['3', '4', '5'] };
export const NEW = { version: '2.1.358', team: 'session-81ae9c9a', ids: ['1', '2', '3'] };

/** The API on a copy of one version's files. */
export function makeSample({ version, team }) {
  const api = makeApi(team);
  const claude = api.env.CLAUDE_CONFIG_DIR;
  cpSync(new URL(`../../fixtures/claude-code/${version}`, import.meta.url), claude, {
    recursive: true,
  });
  const configFile = join(claude, 'teams', team, 'config.json');
  const { leadSessionId } = get(configFile);
  const project = join(claude, 'projects', '-home-dev-shop');
  const messages = readFileSync(join(claude, 'messages.jsonl'), 'utf8').trim().split('\n');
  return {
    ...api,
    claude,
    configFile,
    project,
    leadFile: join(project, `${leadSessionId}.jsonl`),
    taskFile: (id) => join(claude, 'tasks', team, `${id}.json`),
    inboxFile: (name) => join(claude, 'teams', team, 'inboxes', `${name}.json`),
    /** The sample inbox entry that holds this text. */
    message: (text) => JSON.parse(messages.find((line) => line.includes(text))),
    configure: (change) => put(configFile, change(get(configFile))),
  };
}

/** Every file's bytes and every folder's time of change. */
export function snapshot(dir) {
  return ['.', ...readdirSync(dir, { recursive: true })].map((name) => {
    const stats = statSync(join(dir, name));
    return [name, stats.mtimeMs, stats.isFile() && readFileSync(join(dir, name), 'base64')];
  });
}

export function chatLine(type, text, more = {}) {
  const message = { role: type, content: [{ type: 'text', text }] };
  return `${JSON.stringify({ type, uuid: text, timestamp: '2027-01-01T00:00:00Z', message, ...more })}\n`;
}

export const words = ({ entries }) => entries.flatMap(({ text }) => text ?? []);
