import * as z from 'zod';
import { writtenSettings } from '../../shared/input/settings.ts';
import { isMap } from '../../shared/kubernetes/objects/fields.ts';
import { InputError } from '../../shared/model/errors.ts';
import { bucketOn, placeOf } from '../../shared/model/history-place.ts';
import { checkPools } from '../../shared/model/settings/pools.ts';
import { credential } from '../../shared/model/settings/prometheus.ts';
import { type Settings, settingsSchema, type WrittenSettings } from '../../shared/model/settings/settings.ts';
import { address, boolean, integer, listed, parsed, text } from '../../shared/model/settings/values.ts';

export type Given = Readonly<Record<string, unknown>>;

export const matching = (pattern: RegExp, expected: string) =>
  parsed((value) => (pattern.test(value) ? value : undefined), expected);

const tagPairs = listed(parsed((pair) => /^([^=]*[^=\s])\s*=\s*(.*)$/.exec(pair)?.slice(1), 'KEY=VALUE'));

/** A map, or `KEY=VALUE` pairs with commas between. YAML's numbers and booleans become text. */
export const tags = z.preprocess(
  (input) => {
    const pairs = tagPairs.safeParse(input);
    return pairs.success ? Object.fromEntries(pairs.data) : input;
  },
  z.record(z.string(), parsed(String, 'some text'), { error: 'expected KEY=VALUE pairs, or a map from key to value' }),
);

/** The parameters that are settings too, or give one its value. */
export const SETTING_PARAMS = {
  cluster: matching(/^\w[\w.-]*$/, 'the cluster’s name'),
  'dry-run': boolean.optional(),
  config: text.optional(),
  webhook: address.optional(),
  'webhook-secret': text.optional(),
  'kubeconfig-secret': text.optional(),
  'history-days': integer(1, 3650).optional(),
  'prometheus-credential': credential.optional(),
};

type SettingParams = z.output<z.ZodObject<typeof SETTING_PARAMS>>;

/** Every cloud takes these too, with one meaning. Their defaults and the forms of their values are the cloud's. */
export type CloudParams = Record<
  'scaler-schedule' | 'reaper-schedule' | 'watcher' | 'memory' | 'notify' | 'subnet',
  z.ZodType
>;

export interface Configured {
  /** The config file with the parameters laid over it, as the functions get it. It holds no secret. */
  readonly written: WrittenSettings;
  /** An address that was given as such, for which the stack makes a secret. */
  readonly webhook?: string;
  /** The same for Prometheus's token or password. */
  readonly 'prometheus-credential'?: string;
  readonly settings: Settings;
}

/** Splits the `NAME=VALUE` of each `--param`. */
function splitParams(entries: string | readonly string[] = []): Record<string, string> {
  const pairs = [entries].flat().map((entry) => {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(entry) ?? [];
    if (!name) throw new InputError(`Write --param ${JSON.stringify(entry)} as NAME=VALUE.`);
    return [name.trim(), value];
  });
  return Object.fromEntries(pairs);
}

/** The parameters under `custom.davit` in serverless.yml, with each `--param` laid over them. A null is as absent. */
export function givenParams(flags: string | readonly string[] | undefined, inFile: unknown = {}): Given {
  if (inFile !== null && !isMap(inFile))
    throw new InputError('custom.davit must hold lines of the form "parameter: value".');
  const own = Object.entries(inFile ?? {}).filter(([, value]) => value !== null);
  return { ...Object.fromEntries(own), ...splitParams(flags) };
}

/** Checks a deployment's parameters, and names every fault at once. */
export function checkParams<Schema extends z.ZodObject>(schema: Schema, given: Given): z.output<Schema> {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => {
    if (issue.code === 'unrecognized_keys') {
      return `There is no parameter ${issue.keys.join(' or ')}. Choose from ${Object.keys(schema.shape).join(', ')}.`;
    }
    const name = String(issue.path[0]);
    return given[name] === undefined
      ? `--param ${name}=... is missing. It may also stand under custom.davit in serverless.yml.`
      : `--param ${name}: ${issue.message}.`;
  });
  throw new InputError(faults.join('\n'));
}

/** Takes the token or the password out of the settings. Their secret holds the password if there is a user. */
function splitCredential(given: WrittenSettings, param: string | undefined) {
  const { 'prometheus-bearer-token': token, 'prometheus-password': password, ...rest } = given;
  const [used, stray] = rest['prometheus-username'] === undefined ? [token, password] : [password, token];
  if (stray !== undefined) {
    throw new InputError('Give prometheus-bearer-token alone, or prometheus-username with prometheus-password.');
  }
  const value = param ?? credential.optional().parse(used);
  const { 'prometheus-credentials-secret': _beaten, ...withoutSecret } = rest;
  return { value, rest: value === undefined ? rest : withoutSecret };
}

function checkHistory(cloud: NonNullable<Settings['cloud']>, { history }: Settings, params: SettingParams): void {
  if (history === undefined) return;
  if (params['history-days']) {
    throw new InputError('Give history-days for a bucket that the stack makes, or the setting history for your own.');
  }
  bucketOn(cloud, placeOf(history));
}

/** A deployment is a dry run until a parameter or its config file says not. */
export function configure(cloud: NonNullable<Settings['cloud']>, params: SettingParams): Configured {
  const flags = {
    cloud,
    cluster: params.cluster,
    'dry-run': params['dry-run'],
    'kubeconfig-secret': params['kubeconfig-secret'],
    'notification-webhook': params.webhook,
    'notification-webhook-secret': params['webhook-secret'],
  };
  if (params.webhook && params['webhook-secret']) throw new InputError('Give webhook or webhook-secret, not both.');
  const {
    'notification-webhook': address,
    'notification-webhook-secret': secret,
    ...others
  } = writtenSettings({
    flags: Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined)),
    env: {},
    configFile: params.config,
    config: { 'dry-run': true },
  });
  const { value, rest } = splitCredential(others, params['prometheus-credential']);
  const webhook = address === undefined || params['webhook-secret'] ? undefined : String(address);
  const written = { ...rest, ...(secret !== undefined && !webhook && { 'notification-webhook-secret': secret }) };
  const settings = settingsSchema.parse(written);
  checkPools(settings, cloud);
  checkHistory(cloud, settings, params);
  return { written, webhook, 'prometheus-credential': value, settings };
}

export const secretsNamedIn = (settings: Settings): string[] =>
  (['kubeconfig-secret', 'notification-webhook-secret', 'prometheus-credentials-secret'] as const).flatMap(
    (name) => settings[name] ?? [],
  );

/** The value of `DAVIT_SETTINGS`, on a platform that takes at most `most` bytes. */
export function settingsText({ written }: Configured, most: number): string {
  const text = JSON.stringify(written);
  const bytes = Buffer.byteLength(text);
  if (bytes <= most) return text;
  const advice = 'Opt groups in and set their options by tags, in place of listing them.';
  throw new InputError(`The settings are ${bytes} bytes as JSON, and a function here takes ${most}. ${advice}`);
}

/** What a person must know after a deployment. */
export function noticeOf(params: Configured & SettingParams & { readonly notify: readonly string[] }): string {
  const { settings, notify, config } = params;
  const how =
    config && params['dry-run'] === undefined
      ? `set dry-run: false in ${config} and deploy again`
      : 'deploy again with --param dry-run=false';
  const mode = settings['dry-run']
    ? `Davit is in dry run, and changes nothing. To go live, stop any other autoscaler, then ${how}.`
    : 'Davit is live. Give the same parameters to every later deployment.';
  return notify.length > 0 ? mode : `${mode}\nIts alarms notify nobody: set the parameter notify to an e-mail address.`;
}
