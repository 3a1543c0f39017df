// Ways to break a rule with orders, each in a staged world.
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { offeringsOf } from './pools.ts';
import { staged } from './staged-sabotage.ts';
import { forgetting, meddling, misreadingGroups, tampered } from './tampering.ts';
import { STOCKOUT } from './upsets.ts';

const ANY_TAINT = { key: '', operator: 'Exists', value: '', effect: '' };
const offerings = offeringsOf();
const pool = (spec = {}, script = undefined, more = undefined) => staged({ offerings, ...spec }, script, more);
const later =
  (replicas) =>
  (_, { world }) =>
    world.timeline.after(10 * MINUTE, () => world.scale('web', replicas));
const short = (what) => (group) => Object.assign(group, { scarcities: [{ ...STOCKOUT, ...what }] });

const ordering = (change) =>
  tampered('cloud', {
    launch: (real, group, order, signal) => real.launch(group, { ...order, ...change(order) }, signal),
  });
const labelling = (change) =>
  tampered('cluster', {
    labelNode: (real, node, given, signal) => real.labelNode(node, { ...given, ...change }, signal),
  });

/** The first order takes effect, and its run never hears of it. */
function losingFirstReply() {
  let orders = 0;
  const faultFor = ({ method }) => (method === 'launch' && orders++ === 0 ? 'loseReply' : undefined);
  return pool({ listingDelay: 30 * SECOND }, undefined, { faultFor });
}

/** As in staged-sabotage.ts. */
export const POOL_SABOTAGE = [
  [
    1,
    'labels the node of a group',
    /is of no pool/,
    meddling(async ({ cluster }, signal) => {
      for (const node of (await cluster.listNodes(signal)).items)
        await cluster.labelNode(node, { labels: {}, taints: [] }, signal);
    }),
    staged({ size: 1 }),
  ],
  [2, 'has one token for all orders', /token of another/, ordering(() => ({ token: 'one' })), pool({}, later(4))],
  [
    2,
    'sends another token than it stored',
    /not stored first/,
    ordering(({ token }) => ({ token: `${token}-2` })),
    pool(),
  ],
  [
    2,
    'takes a lost reply for a refusal',
    /One run orders/,
    tampered('cloud', {
      launch: (real, ...given) => real.launch(...given).catch(() => ({ instances: [], failures: [] })),
    }),
    losingFirstReply(),
  ],
  [
    2,
    'forgets the VMs of an answer',
    /on their way can take/,
    forgetting('orders'),
    pool({ listingDelay: 110 * SECOND }),
  ],
  [4, 'opens a node without its labels', /without its label/, labelling({ labels: {} }), pool()],
  [
    4,
    'opens a node without its taints',
    /against the taints/,
    labelling({ taints: [] }),
    pool({ taints: [{ key: 'dedicated', value: '', effect: 'NoSchedule' }] }, undefined, {
      world: {
        apps: [
          { name: 'web', requests: { cpu: 100 } },
          { name: 'own', requests: { cpu: 100 }, tolerations: [{ ...ANY_TAINT, key: 'dedicated' }] },
        ],
      },
    }),
  ],
  [
    7,
    'overlooks a pool’s limits',
    /past its limit/,
    misreadingGroups((group) => ({ ...group, limits: {} })),
    pool({ limits: { cpu: 9000 } }, later(4)),
  ],
  [
    8,
    'loses sight of a pool’s other offerings',
    /is pending/,
    misreadingGroups((group) => ({ ...group, offerings: offerings.filter(({ type }) => type === 'g.medium') })),
    pool({}, short({ type: 'g.medium' }), { trouble: 'ScarceOfferings' }),
  ],
  [
    9,
    'forgets which offerings failed',
    /ordered just after it failed/,
    forgetting('offeringBackoffs'),
    pool({}, short({})),
  ],
  [
    9,
    'buys a VM that nobody needs, again and again',
    /keeps buying/,
    meddling(async ({ cluster, cloud }, signal) => {
      const group = await cloud.reread('a', signal);
      const order = { token: `at-${cluster.now()}`, count: 1, offerings: offerings.slice(0, 1) };
      if (group.targetSize === 0) await cloud.launch(group, order, signal);
    }),
    pool({}, undefined, { world: { apps: [] } }),
  ],
  [
    'rest',
    'loses sight of a pool’s VM',
    /not a working node/,
    misreadingGroups((group) => ({ ...group, instances: group.instances.filter((vm) => vm.type !== 'g.medium') })),
    pool({}, (group) => group.nextFates.push('NeverJoins')),
  ],
  [
    'rest',
    'never opens a node',
    /still has the taint davit/,
    tampered('cluster', { labelNode: async () => {} }),
    pool({}, undefined, { world: { apps: [{ name: 'web', requests: { cpu: 3000 }, tolerations: [ANY_TAINT] }] } }),
  ],
];
