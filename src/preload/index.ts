import { contextBridge, ipcRenderer } from 'electron';
import {
  type Bridge,
  CALL_CHANNEL,
  EVENTS_CHANNEL,
  type Reply,
  type WindowEvent,
} from '../shared/bridge';

const bridge: Bridge = {
  platform: process.platform,
  call: (name, input, host) =>
    ipcRenderer.invoke(CALL_CHANNEL, name, input, host) as Promise<Reply>,
  listen(listener) {
    ipcRenderer.on(EVENTS_CHANNEL, (_sender, events: WindowEvent[]) => listener(events));
  },
};

contextBridge.exposeInMainWorld('kumiki', bridge);
