import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { LEAD } from '../../../shared/names';
import { namesIn, readJson, statOf } from '../../store/files';
import { jsonOf, linesBefore, linesFrom } from '../../store/lines';
import { mapLimited } from '../../lib/concurrency';
import { chatLineOf, lettersIn, type ChatLine } from './chat-line';
import { leadOf, text, type ClaudeConfig, type ClaudeMember } from '../config';
import { inboxKey, projectKey } from '../names';

/** How many lines at each end of a file are read to tell whose it is. */
const SAMPLE = 12;

/** One file of a member's transcript. */
export interface Source {
  path: string;
  member: string;
  startedAt: number;
}

const metaSchema = z.object({ name: text, teamName: text });

async function headOf(path: string): Promise<ChatLine[]> {
  const head: ChatLine[] = [];
  for await (const line of linesFrom(path, 0)) {
    const chat = chatLineOf(line);
    if (chat && head.push(chat) >= SAMPLE) break;
  }
  return head.sort((a, b) => a.at - b.at);
}

async function lastIdsOf(path: string): Promise<string[]> {
  const ids: string[] = [];
  for await (const line of linesBefore(path)) {
    const id = (jsonOf(line) as { uuid?: unknown } | null | undefined)?.uuid;
    if (typeof id === 'string' && ids.push(id) >= SAMPLE) break;
  }
  return ids;
}

/** Finds the transcripts of one team's members. What it has settled about a file, it remembers. */
export class TranscriptSources {
  readonly #found = new Map<string, Source>();
  /** Files that are known to be no member's. */
  readonly #strangers = new Set<string>();
  readonly #heads = new Map<string, ChatLine>();
  readonly #tails = new Map<string, { size: number; ids: string[] }>();
  #searched = false;

  constructor(private readonly projects: string) {}

  /** Oldest first. */
  get all(): Source[] {
    return [...this.#found.values()].sort((a, b) => a.startedAt - b.startedAt);
  }

  /** The folders in which the team's transcripts are, or will be. */
  folders(config: ClaudeConfig, members: ClaudeMember[]): string[] {
    const homes = [leadOf(config), ...members].flatMap((member) =>
      member?.cwd ? join(this.projects, projectKey(member.cwd)) : [],
    );
    const lead = this.#leadPath(config);
    return [...new Set([...homes, ...(lead ? [dirname(lead), subagentsOf(lead)] : [])])];
  }

  /** `members` are all who have been one, with their spawn prompts where those are known. */
  async update(config: ClaudeConfig, members: ClaudeMember[]): Promise<void> {
    await this.#findLead(config);
    const lead = this.#leadPath(config);
    for (const folder of this.folders(config, members)) {
      const paths = (await namesIn(folder))
        .filter((name) => name.endsWith('.jsonl'))
        .map((name) => join(folder, name))
        .filter((path) => path !== lead && !this.#found.has(path) && !this.#strangers.has(path));
      if (lead && folder === subagentsOf(lead)) await this.#findInProcess(paths, config, members);
      else await mapLimited(paths, (path) => this.#findPane(path, config));
    }
  }

  #leadPath(config: ClaudeConfig): string | undefined {
    const file = `${config.leadSessionId ?? ''}.jsonl`;
    const known = [...this.#found.keys()].find((path) => basename(path) === file);
    const cwd = leadOf(config)?.cwd;
    return known ?? (config.leadSessionId && cwd && join(this.projects, projectKey(cwd), file));
  }

  /** A lead that has changed its folder, or has a very long one, is in another project's. */
  async #findLead(config: ClaudeConfig): Promise<void> {
    let path = this.#leadPath(config);
    if (!config.leadSessionId || (path && this.#found.has(path))) return;
    if (!path || !(await statOf(path))) {
      if (this.#searched) return;
      this.#searched = true;
      const file = `${config.leadSessionId}.jsonl`;
      const paths = (await namesIn(this.projects)).map((name) => join(this.projects, name, file));
      const exists = await mapLimited(paths, statOf);
      path = paths.find((_, place) => exists[place]);
    }
    if (path) this.#found.set(path, { path, member: leadOf(config)?.name ?? LEAD, startedAt: 0 });
  }

  async #findPane(path: string, { name = '', createdAt }: ClaudeConfig): Promise<void> {
    const changedAt = (await statOf(path))?.mtimeMs ?? 0;
    const isOlder = changedAt < createdAt && createdAt <= Date.now();
    // Other sessions share the folder, and one that cannot be read must not hide the team's.
    const head = isOlder ? [] : await headOf(path).catch(() => []);
    const own = head.find(
      ({ teamName, agentName }) => agentName && teamName && inboxKey(teamName) === inboxKey(name),
    );
    if (own?.agentName) this.#found.set(path, { path, member: own.agentName, startedAt: own.at });
    else if (isOlder || head.some(({ type }) => type === 'assistant')) this.#strangers.add(path);
  }

  async #findInProcess(
    paths: string[],
    config: ClaudeConfig,
    members: ClaudeMember[],
  ): Promise<void> {
    const turns: { path: string; first: ChatLine }[] = [];
    await mapLimited(paths, async (path) => {
      const first = this.#heads.get(path) ?? (await headOf(path))[0];
      if (!first) return;
      this.#heads.set(path, first);
      const metaPath = path.replace(/\.jsonl$/, '.meta.json');
      const meta = await readJson(metaPath, metaSchema).catch(() => undefined);
      if (!meta?.name) turns.push({ path, first });
      else if (meta.teamName === config.name) this.#settle(path, meta.name, first);
      else this.#strangers.add(path);
    });
    if (turns.length === 0) return;

    // Older versions write a file for each turn, and no name. The first turn starts with the
    // member's prompt, and each later one points at a line of the turn before.
    const owners = new Map<string, string>();
    const follow = async ({ path, member }: Source): Promise<void> => {
      for (const id of await this.#tailOf(path)) owners.set(id, member);
    };
    await mapLimited([...this.#found.values()], follow);
    for (const { path, first } of turns.sort((a, b) => a.first.at - b.first.at)) {
      const member = first.parentUuid
        ? owners.get(first.parentUuid)
        : this.#prompted(first, members);
      if (member !== undefined) await follow(this.#settle(path, member, first));
    }
  }

  /** Members may share a prompt: then it is the first to have joined that has no transcript yet. */
  #prompted(first: ChatLine, members: ClaudeMember[]): string | undefined {
    const said = lettersIn(first.message.content[0]?.text ?? '')[0]?.text;
    const alike = members
      .filter(({ prompt }) => said !== undefined && prompt?.trim() === said.trim())
      .sort((a, b) => (a.joinedAt ?? 0) - (b.joinedAt ?? 0));
    const taken = new Set([...this.#found.values()].map(({ member }) => member));
    return (alike.find(({ name }) => !taken.has(name)) ?? alike.at(-1))?.name;
  }

  #settle(path: string, member: string, first: ChatLine): Source {
    const source = { path, member, startedAt: first.at };
    this.#found.set(path, source);
    this.#heads.delete(path);
    return source;
  }

  async #tailOf(path: string): Promise<string[]> {
    const size = (await statOf(path))?.size ?? 0;
    const known = this.#tails.get(path);
    const ids = known?.size === size ? known.ids : await lastIdsOf(path);
    this.#tails.set(path, { size, ids });
    return ids;
  }
}

function subagentsOf(leadPath: string): string {
  return join(leadPath.slice(0, -'.jsonl'.length), 'subagents');
}
