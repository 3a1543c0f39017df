import { describe, expect, test } from 'vitest';
import { unfilledOf } from '../../../shared/model/node-group.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { BASE, LAUNCH_ERRORS, ZONES } from './stand-in/project.ts';
import { ApiError } from './stand-in/replies.ts';
import { throttled } from './stand-in/server.ts';
import { signal, useGoogle } from './support.ts';

const google = await useGoogle();
const boundsOf = ({ groups }) => groups.map((group) => [group.name, group.managed, group.minSize, group.maxSize]);

describe('opting in', () => {
  test('a pool’s bounds hold in each zone, and a MIG’s own name beats them', async () => {
    google.project.addPool('workers', { zones: ZONES });
    google.project.addPool('system');
    google.project.addMig('web-servers');
    const { discover } = google.connect({ nodes: '1:5:workers,2:3:gke-prod-workers-b1b2-grp' });
    expect(boundsOf(await discover())).toEqual([
      ['gke-prod-system-a1b2-grp', false, 0, undefined],
      ['gke-prod-workers-a1b2-grp', true, 1, 5],
      ['gke-prod-workers-b1b2-grp', true, 2, 3],
    ]);
  });

  test.each(['workers', 'gke-prod-workers-a1b2-grp'])('of two entries for %s, the last counts', async (name) => {
    google.project.addPool('workers');
    const { minSize, maxSize } = await google.connect({ nodes: `0:9:${name},1:5:${name}` }).only();
    expect([minSize, maxSize]).toEqual([1, 5]);
  });

  test('namesakes go by zone, a URL picks one, and other regions and strangers stay out', async () => {
    for (const zone of [...ZONES, 'europe-west1-b']) google.project.addMig('workers', { zone });
    google.project.addMig('database', { template: { cluster: '' } });
    const { discover } = google.connect({ nodes: `0:4:${BASE}/zones/us-central1-b/instanceGroups/workers` });
    expect(boundsOf(await discover())).toEqual([
      ['us-central1-a/workers', false, 0, undefined],
      ['us-central1-b/workers', true, 0, 4],
    ]);
  });

  test.each([
    ['min=1,max=4', 4, []],
    ['min=1', undefined, []],
    ['min=5,max=4', undefined, ['MalformedHint']],
    ['max=ten', undefined, ['MalformedHint']],
  ])('a prefix rule with %s gives the maximum %s', async (bounds, maxSize, advice) => {
    google.project.addMig('pool-a');
    const group = await google
      .connect({ 'node-group-auto-discovery': `mig:namePrefix=pool-,${bounds}`, nodes: [] })
      .only();
    expect([group.managed, group.maxSize, group.advice.map(({ reason }) => reason)]).toEqual([true, maxSize, advice]);
  });

  test('a name that matches nothing is an unreadable group, and a silent zone is owned up to', async () => {
    google.project.addPool('workers', { zones: ZONES });
    const { discover } = google.connect({ nodes: '0:1:wrokers,0:1:workers,0:2:gke-prod-workers-b1b2-grp' });
    expect((await discover()).unreadableGroups).toEqual([
      { name: 'wrokers', message: '`nodes` names wrokers, which is no group or pool of project acme in us-central1.' },
    ]);
    google.project.silentZones = [ZONES[1]];
    expect((await discover()).unreadableGroups).toMatchObject([
      { name: 'gke-prod-workers-b1b2-grp' },
      { name: 'wrokers', message: expect.stringContaining('unless it is in us-central1-b') },
    ]);
  });

  test.each([
    [{ cluster: 'prod2' }, 'belongs to cluster prod2'],
    [{ labels: { 'goog-gke-node': '' } }, 'is in no pool of a cluster prod in us-central1'],
  ])('another cluster’s group is held, though opted in: %j', async (template, words) => {
    google.project.addMig('workers', { template });
    const { holds } = await google.connect().only();
    expect(holds).toMatchObject([{ blocks: 'all', message: expect.stringContaining(words) }]);
  });

  test('a kops control plane is known by its labels, and GKE is not asked about a dotted name', async () => {
    const labels = { 'k8s-io-cluster-name': 'prod-k8s-local', 'k8s-io-role-control-plane': '' };
    google.project.addMig('workers', { template: { cluster: '', labels } });
    expect(await google.connect({ cluster: 'prod.k8s.local' }).only()).toMatchObject({ controlPlane: true, holds: [] });
    expect(google.callsTo(/clusters/)).toEqual([]);
  });
});

describe('members', () => {
  test.each([
    ['NONE', 'RUNNING', undefined, 'Running'],
    ['CREATING', 'STAGING', undefined, 'Starting'],
    ['NONE', 'TERMINATED', undefined, 'Starting'],
    ['DELETING', 'RUNNING', undefined, 'Stopping'],
    ['NONE', 'SUSPENDED', 'SUSPENDED', 'Parked'],
  ])('action %s on a %s VM (standby %s) is %s, and leaves nothing unfilled', async (action, status, standby, state) => {
    const [member] = google.project.addMig('workers', { size: 1 }).members;
    Object.assign(member, { action, standby }).vm.status = status;
    const group = await google.connect().only();
    expect([group.instances[0].state, unfilledOf(group)]).toEqual([state, 0]);
  });

  test('a VM is as old as its last start, and of no age while it is recreated', async () => {
    const [restarted, recreated] = google.project.addMig('workers', { size: 2 }).members;
    restarted.vm.creationTimestamp = '2020-01-01T00:00:00.000-08:00';
    restarted.vm.lastStartTimestamp = '2020-06-01T00:00:00.000-07:00';
    recreated.action = 'RECREATING';
    const { instances } = await google.connect().only();
    expect(instances.map(({ createdAt }) => createdAt)).toEqual([Date.parse('2020-06-01T07:00:00Z'), undefined]);
  });

  test('VMs that do not exist are unfilled, and their one failure keeps its date', async () => {
    const mig = Object.assign(google.project.addMig('workers', { size: 1 }), { launchError: LAUNCH_ERRORS.Stockout });
    for (const name of ['x', 'y']) google.project.enlist(mig, name);
    google.project.settle();
    const { notes } = await google.connect().discover({ now: 1000 });
    const group = await google.connect().only({ now: MINUTE, notes });
    expect([group.instances.length, unfilledOf(group)]).toEqual([1, 2]);
    expect(group.failures).toEqual([{ at: 1000, reason: 'Stockout', message: expect.stringContaining('ZONE_RES') }]);
  });

  test.each([
    ['CREATING', undefined, 1],
    ['CREATING', 'STAGING', 1],
    ['CREATING', 'STOPPING', 1],
    ['RECREATING', 'PROVISIONING', 1],
    ['CREATING', 'RUNNING', 0],
    ['NONE', 'TERMINATED', 0],
  ])('a member with an id and an error, %s and %s, leaves %i unfilled', async (action, status, unfilled) => {
    const [member] = google.project.addMig('workers', { size: 1 }).members;
    Object.assign(member, { action, error: LAUNCH_ERRORS.Stockout }).vm.status = status;
    const { cloud, only } = google.connect();
    expect([await only(), await cloud.reread('workers', signal)].map(unfilledOf)).toEqual([unfilled, unfilled]);
  });

  test.each([
    [{ regional: true }, ZONES, ZONES],
    [{ zone: ZONES[1] }, [ZONES[1]], [ZONES[1], ZONES[1]]],
  ])('a MIG with %j names its zones, and those of its VMs', async (place, zones, ofVms) => {
    google.project.addMig('workers', { size: 2, ...place });
    const group = await google.connect().only();
    expect([group.zones, group.instances.map(({ zone }) => zone)]).toEqual([zones, ofVms]);
    expect(group.retriesOtherZones).toBe(false);
  });

  test.each([
    ['its only version', { v2: undefined }],
    ['its only version, which has a size', { v2: { percent: 100 } }],
    ['the version that is no canary', { v3: { fixed: 0 }, v2: undefined }],
  ])('new VMs come from %s', async (_, sizes) => {
    const versions = Object.entries(sizes).map(([name, targetSize]) => ({
      instanceTemplate: google.project.addTemplate(`global/instanceTemplates/${name}`, {}),
      targetSize,
    }));
    google.project.addMig('workers', { size: 1, fields: { versions } });
    expect((await google.connect().only()).launchConfig).toBe('v2');
  });

  test('calls grow with groups, not with VMs, and notes spare the slow ones', async () => {
    google.project.pageSize = 500;
    google.project.addPool('workers', { size: 400, zones: ZONES });
    const { notes } = await google.connect().discover();
    google.calls.length = 0;
    const { groups } = await google.connect().discover({ notes });
    expect(groups.flatMap(({ instances }) => instances)).toHaveLength(800);
    expect(google.calls).toHaveLength(2 + 2 * 2);
  });
});

describe('partial reads', () => {
  test('a page that fails makes that group unreadable, and no other', async () => {
    google.project.addMig('workers', { size: 5 });
    google.project.addMig('others', { size: 1 });
    google.before = ({ id, params }) => {
      if (/listManaged/.test(id) && params.pageToken) throw new ApiError(400, 'invalid', 'Bad page');
    };
    expect(await google.connect().discover()).toMatchObject({
      groups: [{ name: 'others' }],
      unreadableGroups: [{ name: 'workers', message: 'Bad page' }],
    });
  });

  test('a missing size is not zero', async () => {
    google.project.addMig('workers', { size: 1, fields: { targetSize: undefined } });
    const { unreadableGroups } = await google.connect().discover();
    expect(unreadableGroups).toEqual([{ name: 'workers', message: expect.stringContaining('targetSize') }]);
  });

  test('a silent zone stops discovery, unless it is far away or GKE says what is in it', async () => {
    google.project.silentZones = ['europe-west1-b'];
    expect((await google.connect().discover()).groups).toEqual([]);
    google.project.silentZones = [ZONES[1]];
    await expect(google.connect().discover()).rejects.toThrow('could not list the groups in us-central1-b');
    google.project.addPool('workers', { zones: ZONES });
    expect(await google.connect().discover()).toMatchObject({
      groups: [{ name: 'gke-prod-workers-a1b2-grp' }],
      unreadableGroups: [{ name: 'gke-prod-workers-b1b2-grp' }],
    });
  });

  test('GKE switched off means no GKE, but GKE forbidden means unknown', async () => {
    google.project.addMig('workers');
    google.fail(/clusters/, new ApiError(403, 'accessNotConfigured', 'The API is disabled.'));
    expect((await google.connect().only()).name).toBe('workers');
    google.fail(/clusters/, new ApiError(403, 'forbidden', 'No.'));
    await expect(google.connect().discover()).rejects.toThrow('Could not read GKE cluster prod');
  });

  test('a read throttled with 403 is tried again, though it is a POST', async () => {
    google.project.addMig('workers', { size: 1 });
    google.before = () => {
      if (google.calls.at(-1) === google.callsTo(/listManaged/)[0]) throw throttled();
    };
    expect((await google.connect().only()).instances).toHaveLength(1);
    expect(google.callsTo(/listManaged/)).toHaveLength(2);
  });

  test('without its template a pool is still a group, but a bare MIG is of unknown owner', async () => {
    google.project.addPool('workers');
    google.project.addMig('bare');
    google.project.denied = ['compute.instanceTemplates.get'];
    const { groups, unreadableGroups } = await google.connect({ nodes: '0:1:workers,0:1:bare' }).discover();
    expect(groups).toMatchObject([{ advice: [{ reason: 'TemplateUnknown' }] }]);
    expect(unreadableGroups).toMatchObject([{ name: 'bare' }]);
  });
});

describe('holds', () => {
  const tpu = (machineType, placementPolicy) => ({ config: { machineType }, placementPolicy });
  const holdsOf = async (settings) => {
    const { cloud, only } = google.connect(settings);
    const { name, holds } = await only();
    expect((await cloud.reread(name, signal)).holds).toEqual(holds);
    return holds.map(({ reason, blocks }) => `${reason} ${blocks}`);
  };

  test.each([
    [{ autoscaling: { enabled: true } }, ['OtherAutoscaler all']],
    [{ autoscaling: { maxNodeCount: 3 } }, []],
    [{ status: 'STOPPING' }, ['Busy all']],
    [{ queuedProvisioning: { enabled: true } }, ['Unsupported all']],
    [{ config: { flexStart: true } }, ['Unsupported all']],
    [tpu('ct5lp-hightpu-4t', { tpuTopology: '2x4' }), ['Unsupported all']],
    [tpu('ct4p-hightpu-4t', { tpuTopology: '2x2x2' }), ['Unsupported all']],
    [tpu('tpu7x-standard-4t', { policyName: 'slice' }), ['Unsupported all']],
    [tpu('ct5lp-hightpu-8t', { tpuTopology: '2x4' }), []],
    [tpu('ct4p-hightpu-4t', { tpuTopology: '2x2x1' }), []],
    [tpu('ct5lp-hightpu-1t'), []],
    [tpu('c2-standard-4', { type: 'COMPACT', policyName: 'close' }), []],
    [{ updateInfo: { blueGreenInfo: { phase: 'NODE_POOL_SOAKING' } } }, ['Upgrading shrink']],
  ])('a pool with %j', async (fields, expected) => {
    google.project.addPool('workers', { fields });
    expect(await holdsOf()).toEqual(expected);
  });

  test('node auto-provisioning holds every pool, unless the two are to coexist', async () => {
    const { pool } = google.project.addPool('workers');
    google.project.addCluster({ autoscaling: { enableNodeAutoprovisioning: true } });
    expect(await holdsOf()).toEqual(['OtherAutoscaler all']);
    const coexisting = { 'coexist-with-other-autoscaler': true };
    expect(await holdsOf(coexisting)).toEqual([]);
    pool.autoscaling = { enabled: true, autoprovisioned: true };
    expect(await holdsOf(coexisting)).toEqual(['OtherAutoscaler all']);
  });

  test('the fix for GKE’s autoscaler can be pasted', async () => {
    google.project.addPool('workers', { fields: { autoscaling: { enabled: true } } });
    expect((await google.connect().only()).holds[0].fix).toBe(
      'Run: gcloud container node-pools update workers --cluster prod --location us-central1 --no-enable-autoscaling',
    );
  });

  test('a plain MIG of flex-start VMs is held', async () => {
    google.project.addMig('workers', { template: { scheduling: { provisioningModel: 'FLEX_START' } } });
    expect((await google.connect().only()).holds).toMatchObject([{ reason: 'Unsupported', blocks: 'all' }]);
  });

  test('the blue side of an upgrade does not grow, unless it is rolled back to', async () => {
    const { pool } = google.project.addPool('workers');
    pool.updateInfo = { blueGreenInfo: { phase: 'DRAINING_BLUE_POOL', blueInstanceGroupUrls: pool.instanceGroupUrls } };
    expect(await holdsOf()).toEqual(['Upgrading all']);
    pool.updateInfo.blueGreenInfo.phase = 'ROLLBACK_STARTED';
    expect(await holdsOf()).toEqual(['Upgrading shrink']);
  });

  test.each([
    [{ status: { autoscaler: `${BASE}/regions/us-central1/autoscalers/a` } }, ['OtherAutoscaler all']],
    [{ status: { versionTarget: { isReached: false } } }, []],
    [{ updatePolicy: {} }, ['Unsupported all']],
    [{ statefulPolicy: { preservedState: { disks: { data: { autoDelete: 'NEVER' } } } } }, ['Unsupported shrink']],
  ])('a regional MIG with %j', async (fields, expected) => {
    google.project.addMig('workers', { regional: true, fields });
    expect(await holdsOf()).toEqual(expected);
  });
});

describe('choose-zones', () => {
  const choosing = { 'choose-zones': true };

  test.each([
    [{ regional: true }, choosing, ['ZoneNotChosen']],
    [{ regional: true }, {}, []],
    [{ regional: true }, { ...choosing, nodes: [] }, []],
    [{}, choosing, []],
  ])('a MIG with %j under %j has the advice %j', async (spec, settings, reasons) => {
    google.project.addMig('workers', spec);
    const group = await google.connect(settings).only();
    expect([group.choosesZone, group.advice.map(({ reason }) => reason)]).toEqual([undefined, reasons]);
  });

  test('a GKE pool that spans zones already offers each as a group', async () => {
    google.project.addPool('workers', { zones: ZONES });
    const { groups } = await google.connect(choosing).discover();
    expect(groups.map(({ zones, advice }) => [zones, advice])).toEqual(ZONES.map((zone) => [[zone], []]));
  });
});
