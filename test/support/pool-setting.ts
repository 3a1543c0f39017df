/** The least that an entry of the setting `pools` must have. */
export const POOL = {
  name: 'general',
  'launch-templates': { amd64: 'lt-0123456789abcdef0' },
  subnets: ['subnet-0123456789abcdef0'],
};
