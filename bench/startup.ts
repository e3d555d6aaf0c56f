/**
 * From starting the process to a frame that shows something to act on, beside an empty Electron
 * window. Both are watched by the same few lines in their main process, with no debugger attached.
 * It needs a build and a display.
 */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { BUILD, Desktop, ENTRY } from '../e2e/support/desktop';
import { electronFlags } from '../src/main/cli/electron';
import { ensureElectron } from '../scripts/setup/electron';
import { median } from './support/measure';

const ROUNDS = 15;
const TARGET = 1.5;

const electron = await ensureElectron();

/** A main script that runs `body`, and prints a line once a frame has shown `text`. */
function subject(name: string, desktop: Desktop, text: string, body: string) {
  const shown = `new Promise(function look(done) {
    const isShown = document.body.innerText.includes(${JSON.stringify(text)});
    requestAnimationFrame(() => (isShown ? done() : look(done)));
  })`;
  const script = join(desktop.root, 'measured.mjs');
  writeFileSync(
    script,
    `import { app, BrowserWindow } from 'electron';
     app.once('browser-window-created', (_, { webContents }) => webContents.once('dom-ready', () =>
       webContents.mainFrame.executeJavaScript(${JSON.stringify(shown)}).then(() => console.log('usable'))));
     ${body}`,
  );
  return { name, desktop, script, times: [] as number[] };
}

async function timeStart({ desktop, script }: ReturnType<typeof subject>): Promise<number> {
  const start = performance.now();
  const child = spawn(electron, [...electronFlags(), script], {
    env: desktop.env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ended = once(child, 'exit');
  for await (const line of createInterface(child.stdout)) {
    if (line !== 'usable') continue;
    const time = performance.now() - start;
    child.kill();
    await ended;
    return time;
  }
  throw new Error('The window ended before it was usable.');
}

function withTeam(): Desktop {
  const desktop = new Desktop();
  const kumiki = (...args: string[]) =>
    execFileSync(process.execPath, [join(BUILD, 'main/cli.js'), ...args], {
      cwd: desktop.repo.path,
      env: desktop.env,
    });
  kumiki('team', 'create', 'shop');
  for (let id = 1; id <= 8; id++) {
    const blocker = id > 1 ? ['--blocked-by', String(id >> 1)] : [];
    kumiki('task', 'add', `Step ${id}`, '--team', 'shop', ...blocker);
  }
  return desktop;
}

function withLeftovers(desktop: Desktop): Desktop {
  for (let n = 0; n < 500; n++) {
    const dir = join(desktop.env.CLAUDE_CONFIG_DIR, 'tasks', `session-${n}`);
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, '.lock'), '');
    writeFileSync(join(dir, '.highwatermark'), '3');
  }
  return desktop;
}

const kumiki = `await import(${JSON.stringify(pathToFileURL(ENTRY))});`;
const empty = `app.whenReady().then(() =>
  new BrowserWindow({ width: 1440, height: 900 }).loadURL('data:text/html,Empty'));`;
const subjects = [
  subject('An empty Electron window', new Desktop(), 'Empty', empty),
  subject('Kumiki, to its first screen', new Desktop(), 'Run the demo', kumiki),
  subject("Kumiki, to a team's graph", withTeam(), 'Step 8', kumiki),
  subject('The same, beside 500 leftovers', withLeftovers(withTeam()), 'Step 8', kumiki),
];

// The first starts fill the caches that every later start has. The rest take turns.
for (let round = -3; round < ROUNDS; round++) {
  for (const measured of subjects) {
    const time = await timeStart(measured);
    if (round >= 0) measured.times.push(time);
  }
}

const baseline = median(subjects[0].times);
console.log(`Start to usable, median of ${ROUNDS} (target: at most ${TARGET} × the empty window)`);
for (const { name, times, desktop } of subjects) {
  const time = median(times);
  console.log(
    `  ${name.padEnd(30)} ${time.toFixed(0).padStart(5)} ms  ${(time / baseline).toFixed(2)} ×`,
  );
  await desktop.close();
}
