// A cluster with a schedule that puts it to sleep.
import { web } from '../support/worlds.ts';

// The world begins at 12:00.
export const NAP = { schedules: { start: '5 12 * * *', end: '30 12 * * *', sleep: 'all' } };
export const office = (cloud) => ({
  cloud,
  groups: [
    { name: 'w', size: 3 },
    { name: 'system', size: 2, minSize: 1 },
  ],
  apps: [web(3, 3000, { nodeSelector: { pool: 'w' } }), { name: 'agent', kind: 'DaemonSet', requests: { cpu: 100 } }],
});
