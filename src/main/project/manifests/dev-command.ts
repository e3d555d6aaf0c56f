import { join } from 'node:path';
import { z } from 'zod';
import { namesIn } from '../../store/files';
import { readSettingsFile } from '../files';

const packageSchema = z.object({ scripts: z.record(z.string(), z.unknown()).default({}) });

/** A guess at what starts the dev server of the project in `folder`, given how it is set up. */
export async function proposeDevCommand(folder: string, setup = ''): Promise<string | undefined> {
  const files = await namesIn(folder);
  if (files.includes('manage.py')) {
    const python = files.includes('.venv') ? '.venv/bin/python' : 'python3';
    return `${python} manage.py runserver`;
  }
  const manifest = await readSettingsFile(join(folder, 'package.json'), packageSchema).catch(
    () => undefined,
  );
  const script = ['dev', 'start', 'serve'].find((name) => manifest?.scripts[name] !== undefined);
  return script && `${/\b(pnpm|yarn|bun)\b/.exec(setup)?.[1] ?? 'npm'} run ${script}`;
}
