// What the Azure and Google modules take from the TypeScript source, and what the plugin hands them.

import { readFileSync } from 'node:fs';
import { dump } from 'js-yaml';
import { BUCKET_FORMS, BUCKET_PATTERNS, type Bucket } from '../../shared/model/history-place.ts';
import { SETTINGS } from '../../shared/model/settings/settings.ts';
import { boolean } from '../../shared/model/settings/values.ts';
import { ownPath } from './installation.ts';
import { noticeOf, settingsText, tags } from './params.ts';
import { rbacFor, surgeRbacFor } from './rbac.ts';

/** The texts of a module's generated files, by their paths. `own` is what only this cloud's module reads. */
export function generatedFiles(cloud: Bucket['cloud'], mostSettingsBytes: number, own: object): Record<string, string> {
  const users = { scaler: 'SCALER_USER', reaper: 'REAPER_USER' };
  const data = {
    cloud,
    ...own,
    history: { pattern: BUCKET_PATTERNS[cloud], form: BUCKET_FORMS[cloud] },
    most_settings_bytes: mostSettingsBytes,
    settings: Object.keys(SETTINGS),
    rbac: {
      groups: rbacFor(undefined, 'NAMESPACE'),
      users: rbacFor(users, 'NAMESPACE'),
      users_with_watcher: rbacFor({ ...users, watcher: 'WATCHER_USER' }, 'NAMESPACE'),
    },
    surge_rbac: { groups: surgeRbacFor(undefined), users: surgeRbacFor(users) },
  };
  const heading = (source: string): string => `# Written by \`npm run docs\` from ${source}.\n`;
  const shared = 'infra/common/module.tf';
  return {
    [`infra/${cloud}/generated.tf`]: heading(shared) + readFileSync(ownPath(shared), 'utf8').replaceAll('\r\n', '\n'),
    [`infra/${cloud}/generated.yaml`]:
      heading(`infra/${cloud}/generated.ts`) + dump(data, { noRefs: true, lineWidth: -1 }),
  };
}

/** The parameters for identities that exist already, given as `NAME=IDENTITY` pairs or as a map. */
export function identityParams(names: readonly string[], pattern: RegExp, expected: string) {
  const identities = tags.superRefine((given, context) => {
    const refuse = (message: string): void => context.addIssue({ code: 'custom', message });
    const values = Object.values(given).map((value) => value.toLowerCase());
    for (const [name, value] of Object.entries(given)) {
      if (!names.includes(name)) refuse(`expected one of ${names.join(', ')}, got ${JSON.stringify(name)}`);
      if (!pattern.test(value)) refuse(`expected ${expected}, got ${JSON.stringify(value)}`);
    }
    if (new Set(values).size < values.length) refuse('give each an identity of its own, which decides its rights');
  });
  return { identities: identities.optional(), 'grant-roles': boolean.optional() };
}

/** These reach a module within `settings`, or serve the plugin alone. */
const NO_INPUTS = new Set(['config', 'state', 'dry-run', 'kubeconfig-secret', 'webhook-secret', 'written']);

/** A module's input is the parameter of the same name, with `_` for `-`. */
export function inputsOf(params: Parameters<typeof noticeOf>[0], mostSettingsBytes: number): Record<string, unknown> {
  const inputs = Object.entries(params)
    .filter(([name]) => !NO_INPUTS.has(name))
    .map(([name, value]) => [name.replaceAll('-', '_'), value]);
  const settings: unknown = JSON.parse(settingsText(params, mostSettingsBytes));
  return { ...Object.fromEntries(inputs), settings, notice: noticeOf(params) };
}
