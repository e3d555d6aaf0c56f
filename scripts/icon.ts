/** Draws the PNG icons from resources/icon.svg, with Electron's own renderer. */
import { _electron } from '@playwright/test';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureElectron } from './setup/electron';

/** The window has a small one of its own, since its icon is decoded and copied at every start. */
const SIZES = { 'icon.png': 1024, 'window-icon.png': 128 };

const folder = await mkdtemp(join(tmpdir(), 'kumiki-icon-'));
await writeFile(
  join(folder, 'main.cjs'),
  `const { app, BrowserWindow } = require('electron');
   app.whenReady().then(() => new BrowserWindow().loadURL('about:blank'));`,
);
const app = await _electron.launch({
  executablePath: await ensureElectron(),
  args: [`--user-data-dir=${folder}`, join(folder, 'main.cjs')],
});

const page = await app.firstWindow();
const svg = await readFile('resources/icon.svg', 'utf8');
for (const [name, size] of Object.entries(SIZES)) {
  const png = await page.evaluate(
    async ({ svg, size }) => {
      const image = new Image();
      image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
      await image.decode();
      const canvas = Object.assign(document.createElement('canvas'), { width: size, height: size });
      canvas.getContext('2d').drawImage(image, 0, 0, size, size);
      return canvas.toDataURL().split(',')[1];
    },
    { svg, size },
  );
  await writeFile(join('resources', name), png, 'base64');
}
await app.close();
await rm(folder, { recursive: true, force: true });
