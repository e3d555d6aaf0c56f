import type { Settings } from '../../../../shared/project/settings';
import { proxiesOf } from '../../../lib/network/proxy';
import type { Credentials } from '../types';
import { CORRECT_URL, ModelError } from './errors';

type Secrets = Pick<Credentials, 'apiKey' | 'authToken'>;

const DEFAULT_URL = 'https://api.anthropic.com';

export const SET_WORKSPACE =
  'put the id of a workspace that the key may use (wrkspc_…, from the Claude Console) in ANTHROPIC_WORKSPACE_ID, or in Settings';

const filled = (value: string | undefined): string | undefined => value?.trim() || undefined;

/** A token wins over a key, so that a gateway is never sent a key that was meant for Anthropic. */
function secretOf({ apiKey, authToken }: Secrets): Secrets | undefined {
  if (filled(authToken)) return { authToken: filled(authToken) };
  return filled(apiKey) ? { apiKey: filled(apiKey) } : undefined;
}

/** What the user entered wins over the environment, so that a bad key can be fixed in the window. */
export function credentialsFrom(
  env: NodeJS.ProcessEnv,
  settings: Pick<Settings, 'baseUrl' | 'stallSeconds' | 'workspaceId'>,
  storedKey: Secrets = {},
): Credentials {
  const inherited = { apiKey: env.ANTHROPIC_API_KEY, authToken: env.ANTHROPIC_AUTH_TOKEN };
  return {
    ...(secretOf(storedKey) ?? secretOf(inherited)),
    baseUrl: settings.baseUrl ?? filled(env.ANTHROPIC_BASE_URL),
    workspaceId: settings.workspaceId ?? filled(env.ANTHROPIC_WORKSPACE_ID),
    stallSeconds: settings.stallSeconds,
    proxies: proxiesOf(env),
  };
}

/** The key or token to send. */
export function requireKey({ apiKey, authToken }: Credentials): string {
  const key = authToken ?? apiKey;
  if (!key) {
    throw new ModelError(
      'auth',
      {
        problem: 'There is no API key',
        fix: 'set ANTHROPIC_API_KEY, or enter a key in Settings',
      },
      'no_key',
    );
  }
  if (!/^[ -~]+$/.test(key)) {
    throw new ModelError('auth', {
      problem: 'The API key holds a character that no key has',
      fix: 'copy it again',
    });
  }
  return key;
}

/**
 * Who is asking. Some gateways read only `x-api-key` and some only `Authorization`, so a key goes
 * to a gateway in both. A null keeps ANTHROPIC_CUSTOM_HEADERS from setting that header.
 */
export function identityHeaders(credentials: Credentials): Record<string, string | null> {
  const { authToken, workspaceId } = credentials;
  const key = requireKey(credentials);
  if (workspaceId !== undefined && !/^[\w-]+$/.test(workspaceId)) {
    throw new ModelError('auth', {
      problem: 'The workspace id holds a character that none has',
      fix: SET_WORKSPACE,
    });
  }
  const isForGateway = !authToken && requireUrl(credentials) !== DEFAULT_URL;
  return {
    authorization: `Bearer ${key}`,
    'x-api-key': isForGateway ? key : null,
    ...(workspaceId && { 'anthropic-workspace-id': workspaceId }),
  };
}

/** The base URL, without a final slash. */
export function requireUrl({ baseUrl = DEFAULT_URL }: Credentials): string {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new ModelError('unreachable', {
      problem: 'The base URL must start with http:// or https:// and hold no password or query',
      fix: CORRECT_URL,
    });
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}
