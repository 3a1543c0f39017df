import { OFFICE_GROUPS } from './scenarios.ts';

/** It opens as the workload stops: any later, and the sizes that it records would be those of an emptied cluster. */
const NIGHTS = { start: '0 19 * * 1-5', end: '50 7 * * 1-5', sleep: OFFICE_GROUPS };

/** What each scenario turns on beside `consolidate`. No scale-down threshold or delay differs from the baseline's. */
const FEATURES = {
  spot: { 'drain-on-interruption': true },
  office: { schedules: [NIGHTS] },
  'left-on': { schedules: [NIGHTS] },
};

const UNBALANCED = { 'balance-similar-node-groups': false };

/** The settings and the priority list, by scenario. */
export const CONTENDERS = {
  /** Cluster Autoscaler's defaults. It too settles a tie by chance. */
  baseline: () => ({ settings: { ...UNBALANCED, expander: 'least-waste,random' } }),
  price: () => ({ settings: { ...UNBALANCED, expander: 'price,least-waste,random' } }),
  /** What someone who minds the bill would make of Cluster Autoscaler. */
  tuned: () => ({
    settings: { ...UNBALANCED, expander: 'priority,least-waste,random', 'scale-down-utilization-threshold': 0.85 },
    priorities: '20: ["-spot$"]\n10: [".*"]',
  }),
  saving: (scenario) => ({ settings: { consolidate: true, ...FEATURES[scenario] } }),
};
