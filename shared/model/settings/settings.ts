import * as z from 'zod';
import { GENERAL_SETTINGS } from './general.ts';
import { GROWING_SETTINGS } from './growing.ts';
import { HEALTH_SETTINGS } from './health.ts';
import { HISTORY_SETTINGS } from './history.ts';
import { POOL_SETTINGS } from './pools.ts';
import { PROMETHEUS_SETTINGS } from './prometheus.ts';
import { READINESS_SETTINGS, REPLACING_SETTINGS } from './saving.ts';
import type { Setting } from './setting.ts';
import { SHRINKING_SETTINGS } from './shrinking.ts';

export const SETTING_SECTIONS = {
  General: GENERAL_SETTINGS,
  'Scaling up': GROWING_SETTINGS,
  'Zones and pools': POOL_SETTINGS,
  'Scaling down': SHRINKING_SETTINGS,
  'Failures and repair': HEALTH_SETTINGS,
  'Headroom and schedules': READINESS_SETTINGS,
  'Replacing nodes': REPLACING_SETTINGS,
  History: HISTORY_SETTINGS,
  Prometheus: PROMETHEUS_SETTINGS,
};

export const SETTINGS = {
  ...GENERAL_SETTINGS,
  ...GROWING_SETTINGS,
  ...POOL_SETTINGS,
  ...SHRINKING_SETTINGS,
  ...HEALTH_SETTINGS,
  ...READINESS_SETTINGS,
  ...REPLACING_SETTINGS,
  ...HISTORY_SETTINGS,
  ...PROMETHEUS_SETTINGS,
};

export type SettingName = keyof typeof SETTINGS;

/** Keyed by the names that users write. Durations are in milliseconds. */
export type Settings = {
  readonly [Name in SettingName]: (typeof SETTINGS)[Name] extends Setting<infer Value> ? Value : never;
};

/** Settings as users write them, before they are checked. */
export type WrittenSettings = Readonly<Record<string, unknown>>;

const shape = Object.fromEntries(Object.entries(SETTINGS).map(([name, { schema }]) => [name, schema]));

export const settingsSchema = z.strictObject(shape) as z.ZodType as z.ZodType<Settings>;

/** Every setting that has a value, secrets apart, in a form that `settingsSchema` reads back. */
export function writeSettings(settings: Settings): WrittenSettings {
  const entries = Object.entries(SETTINGS).flatMap(([name, { write }]) => {
    const value = settings[name as SettingName];
    return write && value !== undefined ? [[name, write(value as never)]] : [];
  });
  return Object.fromEntries(entries);
}
