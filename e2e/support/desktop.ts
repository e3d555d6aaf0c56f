// Imports no test runner, so scripts and benchmarks use it too.
import { _electron, type ElectronApplication, type Page } from '@playwright/test';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { ensureElectron } from '../../scripts/setup/electron';
import { isolatedEnv } from '../../test/support/env';
import { startScriptedServer } from '../../test/support/model';
import { makeRepo } from '../../test/support/repo';

export const BUILD = resolve(process.env.KUMIKI_BUILD ?? 'out');
export const ENTRY = join(BUILD, 'main/desktop.js');

/** A user with a home, a repository and the built window. The model is served from this process. */
export class Desktop {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'kumiki-window-')));
  env: Record<string, string | undefined> = {
    ...isolatedEnv(this.root),
    TERM: 'xterm',
    SHELL: '/bin/sh',
    // No notification reaches, and no key is kept by, the desktop of whoever runs the tests.
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    ELECTRON_RUN_AS_NODE: undefined,
  };
  repo = makeRepo(join(this.root, 'shop-api'), undefined, this.env);
  app: ElectronApplication;
  page: Page;
  /** What the page threw, and the rules of the API that a request broke. */
  problems: string[] = [];
  #servers = [];
  #running;

  /** Call it before `launch`. */
  async serve(script, options = {}) {
    const server = await startScriptedServer({ script, ...options });
    this.#servers.push(server);
    this.env.ANTHROPIC_BASE_URL = server.url;
    return { ...server, requestsOf: (name) => server.requests.filter((r) => r.member === name) };
  }

  async launch({ args = [], size = [1440, 900] } = {}) {
    this.app = await _electron.launch({
      executablePath: await ensureElectron(),
      args: ['--password-store=basic', '--use-mock-keychain', ENTRY, ...args],
      env: this.env,
      colorScheme: null,
      timeout: 120_000,
    });
    const child = this.app.process();
    this.#running = { child, ended: new Promise((done) => child.once('exit', done)) };
    this.page = await this.app.firstWindow({ timeout: 120_000 });
    this.page.setDefaultTimeout(60_000);
    this.page.on('pageerror', (error) => this.problems.push(error.stack ?? error.message));
    await this.page.getByRole('navigation', { name: 'Teams' }).waitFor();
    // The main process goes on loading behind the first screen, and the debugger can lose the
    // answer to an `app.evaluate` that interrupts it. This call is answered once it has loaded.
    await this.call('app.info');
    // Windows share one display, whose own pointer would end a hover as another window opens over it.
    await this.app.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].setIgnoreMouseEvents(true),
    );
    if (size) await this.resize(size);
    return this.page;
  }

  /** Runs a command of the contract, as the page would. */
  async call(name, input = {}) {
    const reply = await this.page.evaluate(
      ([name, input]) => window.kumiki.call(name, input),
      [name, input],
    );
    if (!reply.ok) throw new Error(`${name}: ${reply.message}`);
    return reply.value;
  }

  /** Clicks the team in the sidebar. */
  async openTeam(name) {
    await this.page
      .getByRole('navigation', { name: 'Teams' })
      .getByText(name, { exact: true })
      .click();
    await this.page.getByRole('heading', { level: 1, name }).waitFor();
  }

  async showView(title) {
    await this.page
      .getByRole('navigation', { name: 'Views' })
      .getByRole('button', { name: title })
      .click();
  }

  async resize([width, height]) {
    await this.app.evaluate(
      ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(...size),
      [width, height],
    );
    await this.page.waitForFunction((width) => innerWidth === width, width);
  }

  async setTheme(theme: 'light' | 'dark') {
    await this.page.emulateMedia({ colorScheme: theme });
  }

  /** Saves PATH-light.png and PATH-dark.png. */
  async screenshots(path) {
    for (const theme of ['light', 'dark'] as const) {
      await this.setTheme(theme);
      await this.page.screenshot({ path: `${path}-${theme}.png`, animations: 'disabled' });
    }
  }

  /** Answers the system's message boxes with this button from now on. Gives what they asked. */
  async answerMessageBoxes(button) {
    await this.app.evaluate(({ dialog }, button) => {
      globalThis.asked ??= [];
      dialog.showMessageBox = async (_window, { message, buttons }) => {
        globalThis.asked.push(message);
        return { response: buttons.indexOf(button) };
      };
    }, button);
    return () => this.app.evaluate(() => globalThis.asked);
  }

  /** Ends the app as a logout would: in order, without asking. `SIGKILL` is a crash. */
  async quit(signal = 'SIGTERM') {
    this.#running?.child.kill(signal);
    await this.#running?.ended;
  }

  async close() {
    await this.quit();
    await Promise.all(this.#servers.map((server) => server.close()));
    this.problems.push(...this.#servers.flatMap((server) => server.problems));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
