import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

/** gh takes it for GitHub's development host, and it can lead nowhere but to this machine. */
const HOST = 'github.localhost';
export const SITE = `http://${HOST}/acme/shop`;
/** So small that every longer list has pages. */
const PAGE = 2;

/** A red pixel. */
export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
  'base64',
);

/**
 * A stand-in for GitHub's API, for the real gh, which its `http_unix_socket` setting sends here.
 * `repo` gets a bare repository as its `origin`. A test changes what GitHub holds through `state`.
 */
export async function startGitHub(root, repo) {
  const remote = join(root, 'origin.git');
  repo.git('init', '-q', '--bare', '-b', 'main', remote);
  function addRemotes() {
    repo.git('remote', 'add', 'origin', remote);
    // gh tells the repository from a remote's address. Git never uses this one.
    repo.git('remote', 'add', 'github', `${SITE}.git`);
  }
  addRemotes();
  const git = (...args) =>
    execFileSync('git', args, { cwd: remote, encoding: 'utf8', stdio: 'pipe' }).trim();

  let lastId = 100;
  const state = {
    issues: {},
    pulls: [],
    /** By number, of issues and pull requests alike. */
    comments: {},
    reviews: [],
    inline: [],
    /** By commit. */
    runs: {},
    statuses: {},
    /** By path, on any host. */
    files: {},
    /** Given in place of every answer. */
    refusal: undefined,
  };
  const requests = [];
  const post = (login, body, more = {}) => {
    const id = ++lastId;
    return { id, html_url: `${SITE}#${id}`, user: { login }, body, ...more };
  };
  const headOf = ({ headRefName, sha }) => sha ?? git('rev-parse', `refs/heads/${headRefName}`);

  function graphql({ query, variables }) {
    if (query.includes('createPullRequest')) {
      const number = 7 + state.pulls.length;
      const url = `${SITE}/pull/${number}`;
      state.pulls.push({ ...variables.input, number, url, state: 'open', merged: false });
      return { data: { createPullRequest: { pullRequest: { id: `PR_${number}`, url } } } };
    }
    if (query.includes('pullRequests(')) {
      const nodes = state.pulls
        .filter((pull) => pull.state === 'open')
        .filter((pull) => pull.headRefName === (variables.headBranch ?? variables.headRefName))
        .map(({ number, url }) => ({ number, url }));
      return { data: { repository: { pullRequests: { nodes, totalCount: nodes.length } } } };
    }
    if (query.includes('issueOrPullRequest')) {
      const { number } = variables;
      const issue = state.issues[number] && {
        __typename: 'Issue',
        url: `${SITE}/issues/${number}`,
      };
      const message = `Could not resolve to an issue or pull request with the number of ${number}.`;
      return {
        data: { repository: { hasIssuesEnabled: true, issue: issue ?? null } },
        errors: issue ? undefined : [{ type: 'NOT_FOUND', path: ['repository', 'issue'], message }],
      };
    }
    const repository = {
      id: 'R_1',
      name: 'shop',
      owner: { login: 'acme' },
      viewerPermission: 'WRITE',
      defaultBranchRef: { name: 'main' },
    };
    return { data: { repository, repo_000: repository, viewer: { login: 'me' } } };
  }

  function rest(url) {
    const page = Number(url.searchParams.get('page') ?? 1);
    const list = (items = [], key?) => {
      const part = items.slice((page - 1) * PAGE, page * PAGE);
      const next = `<http://api.${HOST}${url.pathname}?page=${page + 1}>; rel="next"`;
      const headers = page * PAGE < items.length ? { link: next } : {};
      return { json: key ? { total_count: items.length, [key]: part } : part, headers };
    };
    const [kind, id, ...more] = url.pathname.split('/').slice(4);
    const pull = state.pulls.find(({ number }) => String(number) === id);
    switch ([kind, ...more].join('/')) {
      case 'issues':
        return { json: state.issues[id] };
      case 'issues/comments':
        return list(state.comments[id]);
      case 'pulls':
        return { json: { state: pull.state, merged: pull.merged, head: { sha: headOf(pull) } } };
      case 'pulls/reviews':
        return list(state.reviews);
      case 'pulls/comments':
        return list(state.inline);
      case 'commits/check-runs':
        return list(state.runs[id], 'check_runs');
      case 'commits/status':
        return list(state.statuses[id], 'statuses');
    }
    if (kind === 'actions' && state.files[`/logs/${more[0]}`]) {
      return { status: 302, headers: { location: `http://logs.localhost/logs/${more[0]}` } };
    }
    const bytes = state.files[url.pathname];
    return bytes ? { bytes } : { status: 404, json: { message: 'Not Found' } };
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const body = await text(request);
    const answer =
      state.refusal ??
      (url.pathname === '/graphql' ? { json: graphql(JSON.parse(body)) } : rest(url));
    const bytes = answer.bytes ?? JSON.stringify(answer.json ?? {});
    const etag = `"${createHash('sha1')
      .update(bytes)
      .update(JSON.stringify(answer.headers ?? {}))
      .digest('hex')}"`;
    const status = answer.status ?? (request.headers['if-none-match'] === etag ? 304 : 200);
    const { method, headers } = request;
    requests.push({ method, url: url.href, body, status, token: headers.authorization });
    const type = answer.bytes ? 'application/octet-stream' : 'application/json; charset=utf-8';
    response.writeHead(status, { 'content-type': type, etag, ...answer.headers }).end(bytes);
  });
  const socket = join(root, 'gh.sock');
  // It ends with the test's process, and its socket goes with `root`.
  await once(server.listen(socket).unref(), 'listening');
  const config = join(root, 'gh');
  mkdirSync(config);
  writeFileSync(join(config, 'config.yml'), `http_unix_socket: ${socket}\n`);
  const signIn = () =>
    writeFileSync(join(config, 'hosts.yml'), `${HOST}:\n  user: me\n  oauth_token: made-up\n`);
  signIn();

  return {
    env: { GH_CONFIG_DIR: config },
    addRemotes,
    git,
    state,
    requests,
    post,
    signIn,
    signOut: () => rmSync(join(config, 'hosts.yml')),
    /** With a screenshot, as a private repository serves one. */
    addIssue(number, title, body) {
      const image = 'https://private-user-images.githubusercontent.com/1/shot.png?jwt=a&amp;b=c';
      state.files['/1/shot.png'] = PNG;
      const body_html = `<p><a href="${image}"><img alt="shot" src="${image}"></a></p>`;
      state.issues[number] = post('reporter', body, { title, state: 'open', body_html });
    },
    /** A job of GitHub Actions on the last pull request as it is now. With a log, it has failed. */
    addJob(name, log?) {
      const id = ++lastId;
      if (log) state.files[`/logs/${id}`] = log;
      (state.runs[headOf(state.pulls.at(-1))] ??= []).push({
        id,
        name,
        conclusion: log ? 'failure' : 'success',
        html_url: `${SITE}/actions/runs/1/job/${id}`,
        app: { slug: 'github-actions' },
        output: { title: null, summary: null, text: null },
      });
    },
  };
}
