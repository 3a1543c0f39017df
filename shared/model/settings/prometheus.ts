import * as z from 'zod';
import { optional, secret } from './setting.ts';
import { address, listed, parsed, text } from './values.ts';

/** Such as InfluxDB's `p` and New Relic's `X-License-Key`. */
const CREDENTIAL_PARAMETER = /^(p|sig|code)$|key|token|pass|secret|auth|signature|credential/i;

function holdsCredentials(written: string): boolean {
  const url = URL.parse(written);
  if (!url) return false;
  const names = [...url.searchParams.keys()];
  return `${url.username}${url.password}` !== '' || names.some((name) => CREDENTIAL_PARAMETER.test(name));
}

/** It is shown and stored like any setting. The errors never quote it. */
const receiver = address.refine((url) => !holdsCredentials(url), {
  error: 'expected an address without credentials; give them in prometheus-credentials-secret',
});

const CREDENTIAL_ERROR = 'expected one line of text, in quotes if it looks like a number';

/** Unlike other text, it is not quoted in an error. */
export const credential = z
  .string({ error: CREDENTIAL_ERROR })
  .trim()
  .regex(/^\P{Cc}+$/u, { error: CREDENTIAL_ERROR });

const username = parsed((value) => (/^[^:\p{Cc}]+$/u.test(value) ? value : undefined), 'a name without a colon');
const region = parsed((value) => /^[a-z]+(-[a-z]+)+-\d+$/.exec(value)?.[0], 'an AWS region, such as eu-west-1');

/** The labels that tell Davit's own series apart. */
export const SERIES_LABELS = [
  'activity',
  'currency',
  'direction',
  'dry_run',
  'eviction_result',
  'function',
  'le',
  'node_group',
  'node_group_type',
  'reason',
  'result',
  'severity',
  'state',
  'type',
  'version',
] as const;

function parseLabel(value: string): [string, string] | undefined {
  const [, name, content] = /^([^=]+)=(.+)$/.exec(value) ?? [];
  return name && content ? [name.trim(), content] : undefined;
}

const labels = z.preprocess(
  (input) => {
    const pairs = listed(parsed(parseLabel, 'NAME=VALUE')).safeParse(input);
    return pairs.success ? Object.fromEntries(pairs.data) : input;
  },
  z
    .record(z.string(), text, { error: 'expected NAME=VALUE pairs, or a map from name to value' })
    .superRefine((given, context) => {
      for (const name of Object.keys(given)) {
        const refuse = (message: string): void => context.addIssue({ code: 'custom', path: [name], message });
        if (!/^(?!__)[a-z_]\w*$/i.test(name)) refuse('expected a label name of letters, digits and underscores');
        if (SERIES_LABELS.some((own) => own === name)) refuse('is a label of Davit’s own metrics; choose another name');
      }
    }),
);

export const PROMETHEUS_SETTINGS = {
  'prometheus-remote-write': optional(
    receiver,
    'The address that each run pushes its [metrics](prometheus.md) to, such as `https://HOST/api/v1/write`. It may not hold credentials.',
  ),
  'prometheus-labels': optional(
    labels,
    'Labels for every series, as `NAME=VALUE`. They can replace `job`, which is `davit`, and `cluster`, which is the cluster’s name.',
  ),
  'prometheus-bearer-token': secret(credential, 'A bearer token for the receiver. It is never logged or shown.'),
  'prometheus-username': optional(username, 'The user for basic authentication.'),
  'prometheus-password': secret(credential, 'The password of `prometheus-username`. It is never logged or shown.'),
  'prometheus-credentials-secret': optional(
    text,
    'A secret in the cloud’s store that holds the bearer token, or the password if `prometheus-username` is set. A token or password that is given directly beats it.',
  ),
  'prometheus-sigv4-region': optional(
    region,
    'AWS: sign each push for Amazon Managed Service for Prometheus in this region, with the function’s own role.',
  ),
};
