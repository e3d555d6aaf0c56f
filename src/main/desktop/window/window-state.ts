import { app, type BrowserWindow, nativeTheme, type Rectangle, screen } from 'electron';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export interface WindowState {
  bounds?: Rectangle;
  maximized: boolean;
  /** A copy of the setting, so that the first frame has the right colours. */
  theme: typeof nativeTheme.themeSource;
}

const file = (): string => join(app.getPath('userData'), 'window.json');

/** Checked by hand, since loading zod would delay the first frame. A damaged file counts as none. */
export async function readWindowState(): Promise<WindowState> {
  const { bounds, maximized, theme } = await readFile(file(), 'utf8')
    .then((text) => ({ ...(JSON.parse(text) as Partial<WindowState>) }))
    .catch((): Partial<WindowState> => ({}));
  const isWhole = [bounds?.x, bounds?.y, bounds?.width, bounds?.height].every(Number.isInteger);
  return {
    bounds: isWhole ? bounds : undefined,
    maximized: maximized === true,
    theme: theme === 'light' || theme === 'dark' ? theme : 'system',
  };
}

export async function writeWindowState(window: BrowserWindow): Promise<void> {
  const state: WindowState = {
    bounds: window.getNormalBounds(),
    maximized: window.isMaximized(),
    theme: nativeTheme.themeSource,
  };
  await writeFile(file(), JSON.stringify(state));
}

/** The remembered place, moved onto a display that is still there. */
export function placeWindow({ bounds }: WindowState): Partial<Rectangle> {
  const area = (bounds ? screen.getDisplayMatching(bounds) : screen.getPrimaryDisplay()).workArea;
  const width = Math.min(bounds?.width ?? 1440, area.width);
  const height = Math.min(bounds?.height ?? 900, area.height);
  if (!bounds) return { width, height };
  return {
    width,
    height,
    x: Math.max(area.x, Math.min(bounds.x, area.x + area.width - width)),
    y: Math.max(area.y, Math.min(bounds.y, area.y + area.height - height)),
  };
}
