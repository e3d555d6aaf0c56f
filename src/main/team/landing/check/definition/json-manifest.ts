import { isObject, jsonIn } from '../../../../lib/json';

export type JsonObject = Record<string, unknown>;

/** Empty for anything but an object. */
export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** The manifests that hold named scripts, and the field that each keeps them in. */
export const SCRIPT_FIELDS = new Map([
  ['package.json', 'scripts'],
  ['composer.json', 'scripts'],
  ['deno.json', 'tasks'],
  ['deno.jsonc', 'tasks'],
]);

/** Undefined if it cannot be parsed. */
export function parseManifest(text: string): JsonObject | undefined {
  const parsed = jsonIn(text.replace(/^\uFEFF/, ''));
  return parsed === undefined ? undefined : objectOf(parsed);
}

/** A script is a command, a list of them (Composer), or an object that has one (Deno). */
export function commandsOf(script: unknown): string[] {
  const { command, dependencies } = objectOf(script);
  const tasks = [dependencies]
    .flat()
    .flatMap((name) => (typeof name === 'string' ? `@${name}` : []));
  return [script, command, tasks].flat().filter((one) => typeof one === 'string');
}
