import { ipcMain } from 'electron';
import { CALL_CHANNEL, type Reply } from '../../shared/bridge';
import type { Backend } from './backend';
import type { Log } from './log';
import { PAGE_URL } from './window/page';
import type { MainWindow } from './window/window';

/** Answers the page of the main window, and no other sender. The backend checks the payload. */
export function answerCalls(window: MainWindow, backend: Promise<Backend>, log: Log): void {
  ipcMain.handle(
    CALL_CHANNEL,
    async (event, name: unknown, input: unknown, host: unknown): Promise<Reply> => {
      const frame = event.senderFrame;
      if (frame !== window.native.webContents.mainFrame || frame.url.split('#')[0] !== PAGE_URL) {
        log.error(`Refused a call from ${frame?.url ?? 'a frame that is gone'}`);
        return { ok: false, code: 'refused', message: "Only Kumiki's own window may call it." };
      }
      const reply = await (await backend).answer(name, input, host);
      // The page sees what a command changed before it sees the command's answer.
      window.flush();
      return reply;
    },
  );
}
