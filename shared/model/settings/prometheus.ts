import { secret } from './setting.ts';
import { address } from './values.ts';

export const PROMETHEUS_SETTINGS = {
  'prometheus-remote-write': secret(address, 'The address that each run pushes its metrics to.'),
};
