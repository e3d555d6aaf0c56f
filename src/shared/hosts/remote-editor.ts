/** How an editor on this computer opens a folder of a host, over a connection of its own. */
import type { Host } from './hosts';

interface Place {
  kind: 'ssh' | 'container';
  name: string;
}

const SSH = /^ssh(?: +-[TqC])* +(\w[\w.@-]*)$/;
const DOCKER = /^docker +exec +-i +(\w[\w.-]*)$/;

/** Nothing for any other command: an editor could not repeat it, and might reach another machine. */
export function placeForEditor({ name, via = `ssh ${name}` }: Host): Place | undefined {
  const [, server] = SSH.exec(via) ?? [];
  if (server) return { kind: 'ssh', name: server };
  const [, container] = DOCKER.exec(via) ?? [];
  return container ? { kind: 'container', name: container } : undefined;
}

const LIKE_VS_CODE = /(^|[\s/'"])(code|code-insiders|codium|cursor|windsurf)(['"\s]|$)/;
const ZED = /(^|[\s/'"])(zed|zeditor)(['"\s]|$)/;

const hex = (text: string): string =>
  Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16)).join('');

/**
 * The one argument with which `editor`, a command, opens `path` there. The host chooses the path, so
 * that is encoded, and can name no other machine and no option.
 */
export function remoteFolderArgument(editor: string, host: Host, path: string): string | undefined {
  const place = placeForEditor(host);
  if (!place || !path.startsWith('/')) return undefined;
  const encoded = path.split('/').map(encodeURIComponent).join('/');
  const isSsh = place.kind === 'ssh';
  if (LIKE_VS_CODE.test(editor)) {
    const authority = isSsh ? `ssh-remote+${place.name}` : `attached-container+${hex(place.name)}`;
    return `--folder-uri=vscode-remote://${authority}${encoded}`;
  }
  return isSsh && ZED.test(editor) ? `ssh://${place.name}${encoded}` : undefined;
}
