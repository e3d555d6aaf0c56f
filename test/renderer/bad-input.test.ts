import { expect, it, vi } from 'vitest';
import { checkRules } from '../../src/main/project/settings';
import { idleRules } from '../../src/main/project/rules/rules';
import { toGrants } from '../../src/renderer/settings/grant-values';
import { toSettings, toSettingValues } from '../../src/renderer/settings/values';
import { withoutFlags } from '../../src/renderer/ui/format';
import { toastError, useToasts } from '../../src/renderer/ui/overlays/toast';
import { misspeltSettings, settingsSchema } from '../../src/shared/project/settings';

it('refuses two prices for one model, also under its alias', () => {
  const row = (model) => ({ model, input: '1', output: '1', cacheRead: '1', cacheWrite: '1' });
  const save = (...models) =>
    toSettings({ ...toSettingValues(settingsSchema.parse({})), prices: models.map(row) }).prices;
  expect(Object.keys(save('mine', 'sonnet'))).toEqual(['mine', 'sonnet']);
  expect(() => save('mine', ' mine')).toThrow('mine has two prices');
  expect(() => save('sonnet', 'claude-sonnet-5-6')).toThrow('claude-sonnet-5-6 has two prices');
});

it.each(['https://example.com/a', 'example.com/a', 'example.com:443', 'me@example.com'])(
  'says that %s is no domain, in a form, in settings and in a rule',
  (text) => {
    const why = 'the host alone, as in example.com.';
    expect(() => toGrants({ domains: text })).toThrow(why);
    const warnings = [
      ...misspeltSettings(settingsSchema.parse({ allowedDomains: [text] })),
      ...idleRules([`WebFetch(domain:${text})`]),
    ];
    expect(warnings).toEqual(Array(2).fill(expect.stringContaining(why)));
  },
);

it('takes patterns, addresses and any script as domains', () => {
  const domains = ['*.example.com', '10.0.0.1', '[::1]', '例え.jp'];
  expect(toGrants({ domains: domains.join('\n') })).toEqual({ domains });
});

it('names a bad rule by its list and its text', () => {
  expect(() => checkRules({ allow: [], ask: [], deny: ['Bash(rm'] }, 'Settings')).toThrow(
    'Settings has a bad rule under deny ("Bash(rm" is not a rule',
  );
});

it.each([
  ['Trust them (--trust), or not (--ignore-untrusted).', 'Trust them, or not.'],
  ['Land it (kumiki task done 1), or set none (--budget none).', 'Land it, or set none.'],
  ['It failed (npm test --watch) on kumiki/a (kumiki/a/main).', undefined],
])('the window leaves the command line out of: %s', (text, shown = text) => {
  expect(withoutFlags(text)).toBe(shown);
});

it('takes an error’s toast away once the same call has worked', async () => {
  let reply = { ok: false, code: 'refused', message: 'Trust it first (--trust).' };
  vi.stubGlobal('window', { kumiki: { listen: () => {}, call: async () => reply } });
  const { callApi } = await import('../../src/renderer/state/bridge');
  const start = (team) => callApi('team.start', { team }).catch(toastError);
  const shown = () => useToasts.getState().toasts.map(({ text }) => text);

  await start('shop');
  reply = { ok: true, value: null };
  await start('other');
  expect(shown()).toEqual(['Trust it first.']);
  await start('shop');
  expect(shown()).toEqual([]);
});
