import { isAbsolute } from 'node:path';
import type { Environment } from './environment';

/** The end of a name, after which may come only a number or a stage. */
const SECRET_NAME =
  /(?:TOKENS?|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|(?<!BY|COM|SUR|OVER)PASS|SIGNINGKEY|^BUNDLE_\w+__(?:COM|ORG|NET|IO|DEV)|CREDENTIALS?|(?:API|ACCESS|SECRET|PRIVATE)KEY|_(?:KEYS?|PWD|PW|PAT|AUTH|JWT|DSN|COOKIE|WEBHOOK(?:_URL)?|AUTH_(?:CONFIG|IDENT)|AUTHORIZATION|KEY_(?:ID|BASE|JSON)|CONNECTION_?STRING)|^(?:OP|BW)_SESSION.*|^TF_TOKEN_.*)(?:_(?:\d+|V\d+|B(?:ASE)?64|JSON|DEV|TEST|STAGING|PROD(?:UCTION)?))*$/i;
/** These count in the middle of a name too, unless its end says that it only tells of a secret. */
const SECRET_INSIDE =
  /(?:^|_)(?:PASSWORD|SECRET)_(?!.*(?:FILE|PATH|DIR|NAME|ID|ARN|URL|LENGTH|TTL|TIMEOUT|REGION|BACKEND|STORE)$)/i;
/** In the middle of a name, these count only beside a value that could be one. */
const SECRET_WORD = /(?:^|_)(?:TOKEN|SECRET|PASSWORD|API_KEY)_/i;
const RANDOM_LOOKING = /^(?=.*\d)[\w+/=.~-]{16,}$/;
const NO_SECRET_NAME = /PUBLIC_KEY|PUBLISHABLE|^(?:NEXT_PUBLIC_|STARSHIP_)|_(?:CACHE|SORT)_KEY$/i;
/** A switch or a small number, as in `SKIP_AUTH=1` or `MAX_TOKENS=4096`. */
const SWITCH = /^(?:true|false|yes|no|on|off|[01]?)$/i;
const COUNT = /TOKENS=\d+$/i;

/** Under any name: tokens that tell their issuer, and the secret part of an address or a header. */
const SECRET_PARTS = [
  /\b((?:gh[pousr]_|github_pat_|glpat-|npm_|xox[abprs]-|sk-|[sr]k_(?:live|test)_|hf_|pypi-|AIza)(?=[\w-]*[A-Z\d])[\w-]{30,}|A[KS]IA[A-Z\d]{16})\b/g,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----([^]*?)(?:-----END|$)/g,
  /:\/\/[^\s/:@]*:([^\s/]+)@/g,
  /https?:\/\/([\w-]{20,})@/g,
  /(?:^|[\s?&;.,-]|-D)(?:password|pwd|secret|(?:access_|api_|auth_)?token|api[_-]?key|AccountKey|sig)=([^\s&;,]+)/gi,
  /(?:hooks\.slack\.com\/\w+|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]+)/g,
  /\b(?:Bearer|Authorization[:=] ?\w+) ([\w+/=.~-]{8,})/gi,
];

/** The variables that hold a secret, each with the parts of its value that must not be shown. */
export function secretsIn(env: Environment): Map<string, string[]> {
  const secrets = new Map<string, string[]>();
  for (const [name, value] of Object.entries(env)) {
    const parts = SECRET_PARTS.flatMap((form) =>
      [...value.matchAll(form)].map(([, part = '']) => part),
    );
    const isNamedSo =
      (SECRET_NAME.test(name) && !SWITCH.test(value) && !COUNT.test(`${name}=${value}`)) ||
      (SECRET_INSIDE.test(name) && !SWITCH.test(value) && !isAbsolute(value)) ||
      (SECRET_WORD.test(name) && RANDOM_LOOKING.test(value) && !isAbsolute(value));
    const isSecret = isNamedSo && !NO_SECRET_NAME.test(name) && !name.startsWith('GIT_CONFIG_');
    if (isSecret || parts.length > 0) secrets.set(name, isSecret ? [value, ...parts] : parts);
  }
  return secrets;
}

export const withoutLogins = (text: string): string => text.replace(/(:\/\/)[^\s/]*@/g, '$1');

/** What a command gets in place of a secret variable, where to have nothing would do harm. */
export function standInFor(name: string, value: string): string | undefined {
  // Git refuses to run if one of the numbered settings is missing.
  if (name.startsWith('GIT_CONFIG_KEY_')) return 'kumiki.withheld';
  if (name.startsWith('GIT_CONFIG_VALUE_')) return '';
  // Without its index, a package manager would take a public package of the same name.
  if (!/INDEX|REGISTRY|GOPROXY/i.test(name)) return undefined;
  const bare = withoutLogins(value);
  return bare === value || secretsIn({ [name]: bare }).size > 0 ? undefined : bare;
}

/** The secrets that read like names. One that is a name in the project, too, must not be masked. */
export function wordLikeSecrets(env: Environment): string[] {
  return [...new Set([...secretsIn(env).values()].flat())].filter((part) =>
    /^[a-z][a-z_-]{7,29}$/i.test(part),
  );
}
