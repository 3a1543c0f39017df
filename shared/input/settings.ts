import { expectation, isMap } from '../kubernetes/objects/fields.ts';
import type { Environment } from '../model/environment.ts';
import { InputError } from '../model/errors.ts';
import { type Settings, settingsSchema, type WrittenSettings } from '../model/settings/settings.ts';
import { readConfigDocuments } from './files.ts';
import { parseDocuments, type SourceDocument } from './parse.ts';
import { checkLayer } from './settings-layer.ts';

/** From the source that wins to the one that yields. */
export interface SettingSources {
  /** By setting name, without the dashes in front. */
  readonly flags?: WrittenSettings;
  readonly env: Environment;
  /** Takes the place of `DAVIT_CONFIG`. */
  readonly configFile?: string;
  /** A snapshot's Config document. */
  readonly config?: WrittenSettings;
}

const PREFIX = 'DAVIT_';
const CONFIG_VARIABLE = 'DAVIT_CONFIG';
/** Holds a config file's text, for a function, which has no file of its own. */
export const SETTINGS_VARIABLE = 'DAVIT_SETTINGS';

const variableOf = (setting: string): string => PREFIX + setting.toUpperCase().replaceAll('-', '_');

/** An empty variable is as absent, since deploy templates set every variable they know. */
function fromEnvironment(env: Environment): WrittenSettings {
  const own = Object.entries(env).filter(
    ([name]) => name.startsWith(PREFIX) && name !== CONFIG_VARIABLE && name !== SETTINGS_VARIABLE,
  );
  const named = own.map(([name, value]) => [
    name.slice(PREFIX.length).toLowerCase().replaceAll('_', '-'),
    value?.trim() || undefined,
  ]);
  return checkLayer(Object.fromEntries(named), 'environment', variableOf);
}

function specOf(document: Record<string, unknown>, path: string): unknown {
  if (!('kind' in document || 'apiVersion' in document)) return document;
  const { apiVersion, kind, metadata: _metadata, spec, ...stray } = document;
  if (kind !== 'Config') throw new InputError(`${path}: kind: ${expectation('Config', kind)}`);
  if (apiVersion !== 'davit/v1') throw new InputError(`${path}: apiVersion: ${expectation('davit/v1', apiVersion)}`);
  const [misplaced] = Object.keys(stray);
  if (misplaced) throw new InputError(`${path}: ${misplaced}: is outside spec; indent settings under spec`);
  return spec ?? {};
}

/** A config file holds a Config document, or just its spec. */
function configIn([document, ...more]: readonly SourceDocument[], path: string): WrittenSettings {
  if (more.length > 0) throw new InputError(`${path}: holds ${more.length + 1} documents; a config file holds one`);
  if (!document) return {};
  const spec = isMap(document.value) ? specOf(document.value, path) : document.value;
  if (!isMap(spec)) throw new InputError(`${path}: ${expectation('lines of the form "setting: value"', spec)}`);
  return checkLayer(spec, path);
}

export const readConfigFile = (path: string): WrittenSettings => configIn(readConfigDocuments(path), path);

/** The settings that were given, checked but as written. A fault counts even where another source overrides it. */
export function writtenSettings({ flags = {}, env, configFile, config = {} }: SettingSources): WrittenSettings {
  const path = configFile ?? env[CONFIG_VARIABLE];
  const text = env[SETTINGS_VARIABLE];
  return {
    ...checkLayer(config, 'Config'),
    ...(path ? readConfigFile(path) : {}),
    ...(text ? configIn(parseDocuments(text, SETTINGS_VARIABLE), SETTINGS_VARIABLE) : {}),
    ...fromEnvironment(env),
    ...checkLayer(flags, 'command line', (name) => `--${name}`),
  };
}

export function loadSettings(sources: SettingSources): Settings {
  const written = writtenSettings(sources);
  // The default of consolidate-empty-after must not cut short a wait that the user has chosen.
  const emptyAfter = written['consolidate-empty-after'] ?? written['scale-down-unneeded-time'];
  return settingsSchema.parse({ ...written, 'consolidate-empty-after': emptyAfter });
}
