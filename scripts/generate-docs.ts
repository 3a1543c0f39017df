// Writes the files that follow from the source: `npm run docs`. A test fails while one is stale.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MODULE_DATA } from '../infra/aws/module-data.ts';
import { AZURE_FILES } from '../infra/azure/generated.ts';
import { GCP_FILES } from '../infra/gcp/generated.ts';
import { REASONS } from '../shared/model/reasons/catalogue.ts';
import type { ReasonDocs } from '../shared/model/reasons/reason.ts';
import type { Setting } from '../shared/model/settings/setting.ts';
import { SETTING_SECTIONS } from '../shared/model/settings/settings.ts';

const SETTINGS_INTRODUCTION = `Every setting can be given in four ways, and the first in this table wins. Where Cluster Autoscaler has the same setting, it has the same name.

| Source | Form |
|---|---|
| A flag | \`--scale-down-unneeded-time=30m\` |
| A variable | \`DAVIT_SCALE_DOWN_UNNEEDED_TIME=30m\` |
| A config file’s text in \`DAVIT_SETTINGS\` | \`{"scale-down-unneeded-time": "30m"}\` |
| The file that \`--config\` or \`DAVIT_CONFIG\` names | \`scale-down-unneeded-time: 30m\` |

Durations are written as in Go, such as \`90s\` or \`1h30m\`. A list may also be one value, or values with commas between them. An unknown name is an error
that suggests the nearest one. [\`davit import\`](switching.md) writes a config from Cluster Autoscaler's flags or Karpenter's NodePools.`;

const REASONS_INTRODUCTION = `Every verdict and finding has one of these codes as its \`reason\`. Its own \`message\` adds the names and figures, its \`fix\`
is particular to the case, and \`until\` says when a wait ends.`;

const REASON_SECTIONS: Record<keyof typeof REASONS, { title: string; place: string }> = {
  pods: { title: 'Pending pods', place: 'In a plan’s `pods`.' },
  groups: {
    title: 'A group and a pending pod',
    place: 'Why one group does or does not take a pod, in `pods[].groups`.',
  },
  gangs: { title: 'Gangs', place: 'In a plan’s `gangs`. See [gangs](gangs.md).' },
  nodes: { title: 'Nodes', place: 'In a plan’s `nodes` and their `blockers`.' },
  instances: { title: 'VMs without a node', place: 'In a plan’s `instances`.' },
  findings: { title: 'Findings', place: 'In the `findings` of a plan and of `davit doctor`.' },
  doctor: { title: 'Findings of davit doctor', place: 'Only [`davit doctor`](doctor.md) reports these.' },
};

const code = (text: string): string => `\`${text}\``;
const row = (cells: readonly string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const table = (header: readonly string[], rows: readonly string[][]): string =>
  [row(header), `|${'---|'.repeat(header.length)}`, ...rows.map(row)].join('\n');

function settingsTable(settings: Record<string, Setting<unknown>>): string {
  const rows = Object.entries(settings).map(([name, { fallback, meaning }]) => {
    const preset = String(fallback ?? '');
    return [code(name), preset && code(preset), meaning];
  });
  return table(['Setting', 'Default', 'Meaning'], rows);
}

const reasonsTable = (reasons: ReasonDocs): string =>
  table(
    ['Reason', 'Cause', 'Fix'],
    Object.entries(reasons).map(([name, { cause, fix }]) => [code(name), cause, fix]),
  );

const page = (title: string, source: string, blocks: readonly string[]): string =>
  `${[`# ${title}`, `<!-- Written by \`npm run docs\` from ${source}. -->`, ...blocks].join('\n\n')}\n`;

/** The text of each file, by its path in the project. */
export const PAGES = {
  'infra/aws/stack.json.tftpl': MODULE_DATA,
  ...AZURE_FILES,
  ...GCP_FILES,
  'docs/settings.md': page('Settings', 'shared/model/settings', [
    SETTINGS_INTRODUCTION,
    ...Object.entries(SETTING_SECTIONS).flatMap(([title, settings]) => [`## ${title}`, settingsTable(settings)]),
  ]),
  'docs/reasons.md': page('Reasons', 'shared/model/reasons', [
    REASONS_INTRODUCTION,
    ...Object.entries(REASONS).flatMap(([subject, reasons]) => {
      const { title, place } = REASON_SECTIONS[subject as keyof typeof REASONS];
      return [`## ${title}`, place, reasonsTable(reasons)];
    }),
  ]),
};

if (import.meta.main) {
  for (const [path, text] of Object.entries(PAGES)) writeFileSync(join(import.meta.dirname, '..', path), text);
}
