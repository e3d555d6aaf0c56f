import { z } from 'zod';
import { hostSchema } from '../hosts/hosts';
import { command, nothing, team } from './define';

const MENU_GROUPS = ['File', 'Edit', 'View', 'Tasks', 'Team', 'Help'] as const;

const menuItemSchema = z.object({
  id: z.string().max(200),
  title: z.string().max(200),
  group: z.enum(MENU_GROUPS),
  /** Such as `N` or `Mod+Shift+Z`. `Mod` is Command on macOS, and Control elsewhere. */
  keys: z.string().max(40).optional(),
  enabled: z.boolean().optional(),
});
export type MenuItem = z.infer<typeof menuItemSchema>;

/** A host's name, or `LOCAL`. */
const host = z.string();

/** The list of hosts is this computer's, so no runtime has these. */
export const hostCommands = {
  /** Sends a `hosts` event now. More follow as they change. */
  'desktop.watchHosts': command({}, nothing),
  'desktop.addHost': command({ name: hostSchema.shape.name, via: hostSchema.shape.via }, nothing),
  'desktop.removeHost': command({ host }, nothing),
  'desktop.reconnectHost': command({ host }, nothing),
  'desktop.stopHost': command({ host }, nothing),
  /** What it prints comes as `output` events of `job`. */
  'desktop.installOnHost': command({ host, job: z.string() }, nothing),
  /** Brings a team's branch from its host into `clone`, on this computer. */
  'desktop.fetchBranch': command(
    { team, clone: z.string().min(1) },
    z.object({ repo: z.string(), branch: z.string(), commit: z.string() }),
  ),
};

/** What only the window's process can do. */
export const desktopCommands = {
  ...hostCommands,
  'desktop.pickFolder': command({}, z.string().nullable()),
  'desktop.openLink': command({ url: z.url({ protocol: /^https?$/ }) }, nothing),
  'desktop.openFolder': command(
    { host, path: z.string(), in: z.enum(['editor', 'terminal', 'files']) },
    nothing,
  ),
  'desktop.copy': command({ text: z.string() }, nothing),
  /** False if the user cancelled. */
  'desktop.saveText': command({ name: z.string(), text: z.string() }, z.boolean()),
  'desktop.openText': command({}, z.string().nullable()),
  /** The folder that Kumiki was last started with, once. */
  'desktop.takeFolder': command({}, z.string().nullable()),
  'desktop.setMenu': command({ items: z.array(menuItemSchema).max(200) }, nothing),
  'desktop.revealLog': command({}, nothing),
  /** Keeps an API key, or a gateway's token. No command gives it back. */
  'desktop.saveKey': command(
    {
      host,
      kind: z.enum(['apiKey', 'authToken']),
      secret: z
        .string()
        .trim()
        .regex(/^[!-~]{1,4096}$/, 'Paste the key alone, with no spaces or line breaks.'),
    },
    nothing,
  ),
  /** As in `app.info`, but at once: the first screen depends on it. */
  'desktop.hasKey': command({}, z.boolean()),
  'desktop.forgetKey': command({ host }, nothing),
};
