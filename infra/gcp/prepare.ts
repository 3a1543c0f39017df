import { parseSecretName } from '../../shared/clouds/gcp/secrets.ts';
import { inputsOf } from '../common/module.ts';
import { secretsNamedIn } from '../common/params.ts';
import type { Target } from '../plugin/target.ts';
import { MOST_SETTINGS_BYTES, nameOf, readParams } from './params.ts';

export const prepare: Target['prepare'] = (given, env) => {
  const params = readParams({ project: env.GOOGLE_CLOUD_PROJECT, ...given });
  for (const secret of secretsNamedIn(params.settings)) parseSecretName(secret, params.project);
  const name = nameOf(params);
  return {
    name,
    variables: inputsOf(params, MOST_SETTINGS_BYTES),
    provider: { google: { project: params.project } },
    backend: params.state ? { gcs: { bucket: params.state, prefix: name } } : undefined,
  };
};
