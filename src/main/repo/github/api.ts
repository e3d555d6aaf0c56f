import type { z } from 'zod';
import { describeIssues, KumikiError } from '../../../shared/errors';
import { gh, type GhOptions, runGh, signedOut } from './gh';

/** GitHub cannot answer now, and the user can do nothing about it. */
export class Unavailable extends KumikiError {
  constructor(
    message: string,
    /** Set for a rate limit: no request may be made before this time. */
    readonly until?: number,
  ) {
    super('busy', message);
  }
}

interface Reply {
  status: number;
  headers: Map<string, string>;
  body: Buffer;
}

/** What `gh api --include` prints, if a server answered. */
function parseReply(output: Buffer): Reply | undefined {
  const end = output.indexOf('\r\n\r\n');
  const [first = '', ...lines] = output.toString('latin1', 0, Math.max(0, end)).split(/\r?\n/);
  const status = /^HTTP\/\S+ (\d+)/.exec(first)?.[1];
  if (!status) return undefined;
  const headers = lines.map((line): [string, string] => {
    const colon = line.indexOf(':');
    return [line.slice(0, colon).toLowerCase(), line.slice(colon + 1).trim()];
  });
  return { status: Number(status), headers: new Map(headers), body: output.subarray(end + 4) };
}

/** When to ask again, if this is a rate limit, by the rules in GitHub's documentation. */
function limitedUntil(
  { status, headers, body }: Reply,
  earlierRefusals: number,
): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const seconds = Number(headers.get('retry-after'));
  if (seconds > 0) return Date.now() + seconds * 1000;
  const reset = Number(headers.get('x-ratelimit-reset'));
  if (headers.get('x-ratelimit-remaining') === '0' && reset > 0) return reset * 1000;
  // Only its message tells a secondary limit from a lack of permission.
  if (status === 403 && !body.includes('rate limit')) return undefined;
  return Date.now() + 60_000 * 2 ** earlierRefusals;
}

/** Reads the REST API of the repository that an issue or a pull request belongs to. */
export class GitHub {
  readonly host: string;
  /** Of the issue or pull request. */
  readonly number: string;
  readonly #repository: string;
  /** By address. An answer of "not modified" does not count against the rate limit. */
  readonly #known = new Map<string, Reply>();
  /** For the rate limit, in a row. */
  #refusals = 0;

  constructor(
    readonly url: string,
    private readonly options: GhOptions,
  ) {
    const [, host, repository, number] =
      /^https?:\/\/([^/]+)\/([^/]+\/[^/]+)\/(?:issues|pull)\/(\d+)/.exec(url) ?? [];
    if (!host || !repository || !number) {
      throw new KumikiError('invalid', `${url} is not the address of an issue or a pull request.`);
    }
    [this.host, this.#repository, this.number] = [host, repository, number];
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return (await this.#page(`repos/${this.#repository}/${path}`, schema)).value;
  }

  /** All pages of a list. `schema` takes the items out of one. */
  async list<T>(path: string, schema: z.ZodType<T[]>): Promise<T[]> {
    const items: T[] = [];
    let address: string | undefined = `repos/${this.#repository}/${path}?per_page=100`;
    while (address) {
      const page: { value: T[]; next?: string } = await this.#page(address, schema);
      items.push(...page.value);
      address = page.next;
    }
    return items;
  }

  jobLog(id: number): Promise<Buffer> {
    return this.download(`repos/${this.#repository}/actions/jobs/${id}/logs`);
  }

  async download(address: string): Promise<Buffer> {
    // Since 2.97 gh prints no escape sequence without this flag, which earlier ones refuse.
    const flag = '--allow-escape-sequences';
    const flags = (await gh(['api', '--help'], this.options)).includes(flag) ? [flag] : [];
    return (await this.#request(address, flags)).body;
  }

  async #page<T>(address: string, schema: z.ZodType<T>): Promise<{ value: T; next?: string }> {
    const known = this.#known.get(address);
    const etag = known?.headers.get('etag');
    const fresh = await this.#request(address, [
      // With the HTML of each text, in which the addresses of private images are signed.
      '--header=Accept: application/vnd.github.full+json',
      ...(etag ? [`--header=If-None-Match: ${etag}`] : []),
    ]);
    const reply = fresh.status === 304 && known ? known : fresh;
    const parsed = schema.safeParse(JSON.parse(reply.body.toString()));
    if (!parsed.success) {
      throw new KumikiError('git', `GitHub's answer is odd: ${describeIssues(parsed.error)}.`);
    }
    const next = /<([^>]+)>; rel="next"/.exec(reply.headers.get('link') ?? '')?.[1];
    // A full last page stays the same when another comes after it.
    const isFull = Array.isArray(parsed.data) && parsed.data.length >= 100;
    if (isFull && !next) this.#known.delete(address);
    else this.#known.set(address, reply);
    return { value: parsed.data, next };
  }

  async #request(address: string, flags: string[]): Promise<Reply> {
    const args = ['api', '--include', `--hostname=${this.host}`, ...flags, '--', address];
    const { stdout, failure } = await runGh(args, this.options);
    const reply = parseReply(stdout);
    if (reply && (!failure || reply.status === 304)) {
      this.#refusals = 0;
      return reply;
    }
    if (!failure || !reply || reply.status >= 500) {
      throw new Unavailable(`${this.host} cannot be reached. ${failure?.message ?? ''}`);
    }
    if (reply.status === 401) throw signedOut();
    const until = limitedUntil(reply, this.#refusals);
    if (until === undefined) throw failure;
    this.#refusals++;
    const time = new Date(until).toLocaleTimeString('en-GB');
    throw new Unavailable(`GitHub's rate limit is reached, until ${time}.`, until);
  }
}
