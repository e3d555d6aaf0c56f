import { randomBytes } from 'node:crypto';

/** Who wants a domain. */
export interface Asker {
  member: string;
  command: string;
}

const REMEMBERED = 5000;
const MAX_COMMAND = 2000;

/** The variables in which the library gives out a login for its proxy. */
const WITH_LOGIN =
  'HTTP_PROXY HTTPS_PROXY ALL_PROXY GRPC_PROXY http_proxy https_proxy all_proxy grpc_proxy GIT_SSH_COMMAND';

/** Ends the user name of npm, pnpm and Yarn, which alone trust the relay to private registries. */
const INSTALLER = '.npm';
const INSTALLER_PROXIES = [
  ...['npm', 'pnpm'].flatMap((tool) => [`${tool}_config_proxy`, `${tool}_config_https_proxy`]),
  ...['NPM_CONFIG_PROXY', 'NPM_CONFIG_HTTPS_PROXY', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY'],
];
const LABEL_INSTALLERS = `[[ $HTTP_PROXY =~ ^(.*/srt\\.[^:]*)(:.*)$ ]] && for kumiki_name in ${INSTALLER_PROXIES.join(' ')}; do export "$kumiki_name=\${BASH_REMATCH[1]}${INSTALLER}\${BASH_REMATCH[2]}"; done; `;

export const isInstaller = (login = ''): boolean => login.endsWith(INSTALLER);

/**
 * Gives each command a user name of its own for the proxy, which checks only the password. So a
 * request is traced to its command, also from a background job, and no member can name another.
 */
export class Askers {
  readonly #byLogin = new Map<string, Asker>();

  constructor(private readonly hasRelay: () => boolean) {}

  /** A line of bash, to run before the command. */
  label({ member, command }: Asker): string {
    const login = `srt.${randomBytes(9).toString('hex')}`;
    const shown = command.length > MAX_COMMAND ? `${command.slice(0, MAX_COMMAND)}…` : command;
    this.#byLogin.set(login, { member, command: shown });
    const [oldest = ''] = this.#byLogin.keys();
    if (this.#byLogin.size > REMEMBERED) this.#byLogin.delete(oldest);
    return `for kumiki_name in ${WITH_LOGIN}; do [[ \${!kumiki_name} =~ ^(.*[/=])srt\\.[^:]*(:.*)$ ]] && export "$kumiki_name=\${BASH_REMATCH[1]}${login}\${BASH_REMATCH[2]}"; done; ${this.hasRelay() ? LABEL_INSTALLERS : ''}unset kumiki_name`;
  }

  find(login: string | undefined): Asker | undefined {
    return this.#byLogin.get(login?.replace(INSTALLER, '') ?? '');
  }
}
