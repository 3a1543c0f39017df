import { InputError } from '../../model/errors.ts';
import {
  SETTINGS,
  type SettingName,
  settingsSchema,
  type WrittenSettings,
  writeSettings,
} from '../../model/settings/settings.ts';
import { checkLayer } from '../settings-layer.ts';
import { type Flag, isSwitch } from './flags.ts';
import { inferredFrom, notesOn } from './inferred.ts';
import { whyNoEffect } from './no-effect.ts';
import { TRANSLATORS, type Translation, type Translator } from './renamed.ts';
import { checkFilledIn } from './variables.ts';

export interface Imported {
  readonly from: 'Cluster Autoscaler' | 'Karpenter';
  readonly config: WrittenSettings;
  /** Flags and fields by name alone: their values are never shown. */
  readonly noEffect: readonly { readonly flag: string; readonly why: string }[];
  readonly notes: readonly string[];
}

/** Cluster Autoscaler's defaults, where Davit's differ. */
const THEIR_DEFAULTS = { expander: 'least-waste', 'balance-similar-node-groups': false };

/** `namespace` is a setting of the same name and another meaning. */
const isSetting = (name: string): name is SettingName =>
  name !== 'namespace' && Object.entries(SETTINGS).some(([known, { write }]) => known === name && write);

const isRepeatable = (setting: SettingName): boolean => Array.isArray(SETTINGS[setting].fallback);

function translatorFor(name: string): Translator | undefined {
  return TRANSLATORS.get(name) ?? (isSetting(name) ? (value) => ({ setting: name, value }) : undefined);
}

function translate({ name, value = isSwitch(name) ? 'true' : undefined }: Flag, source: string): Translation[] {
  const translator = translatorFor(name);
  if (!translator) return [];
  const where = `${source}: --${name}`;
  if (value === undefined) throw new InputError(`${where} needs a value`);
  // Helm charts write an empty value for what was left unset.
  if (value === '') return [];
  checkFilledIn(value, where);
  const translation = translator(value, where);
  checkLayer({ [translation.setting]: translation.value }, source, () => `--${name}`);
  return [translation];
}

/** As in Cluster Autoscaler, the last of a flag wins unless it is one that adds up. */
function merged(translations: readonly Translation[]): WrittenSettings {
  const ordered = translations.toSorted((a, b) => Number(!a.yields) - Number(!b.yields));
  const entries = [...Map.groupBy(ordered, ({ setting }) => setting)].map(([setting, given]) => {
    const values = given.map(({ value }) => value);
    return [setting, isRepeatable(setting) ? [...new Set(values)] : values.at(-1)];
  });
  return Object.fromEntries(entries);
}

function defaultNotes(given: WrittenSettings): string[] {
  return Object.keys(THEIR_DEFAULTS)
    .filter((name) => !(name in given))
    .map((name) => `${name} is set to Cluster Autoscaler’s default. Remove it to get Davit’s.`);
}

/** `cluster` counts only if neither a flag nor a discovery tag names the cluster. */
export function translateFlags(flags: readonly Flag[], source: string, cluster = ''): Imported {
  const translations = flags.flatMap((flag) => translate(flag, source));
  const given = merged(translations);
  const inferred = inferredFrom(settingsSchema.parse(given), source);
  const named = inferred.cluster ? {} : merged(translate({ name: 'cluster-name', value: cluster }, source));
  const chosen = { ...THEIR_DEFAULTS, ...given, ...inferred, ...named };
  const settings = settingsSchema.parse(chosen);
  const dropped = new Set(flags.map(({ name }) => name).filter((name) => !translatorFor(name)));
  return {
    from: 'Cluster Autoscaler',
    config: Object.fromEntries(Object.entries(writeSettings(settings)).filter(([name]) => name in chosen)),
    noEffect: [...dropped].map((name) => ({ flag: `--${name}`, why: whyNoEffect(name) })),
    notes: [...notesOn(settings), ...new Set(translations.flatMap(({ note }) => note ?? [])), ...defaultNotes(given)],
  };
}
