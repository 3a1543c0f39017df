import { load as parse } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE } from '../../shared/model/time.ts';
import { VERSION } from '../../shared/model/version.ts';
import { simulate } from '../support/simulation.ts';

const barred = (replicas, settings) =>
  simulate(
    {
      groups: [{ name: 'w', quotaUse: { CPUS: 4 } }],
      quotas: { CPUS: 2 },
      apps: [{ name: 'web', replicas, requests: { cpu: 3000 } }],
    },
    settings,
  );
const eventsOn = (world, kind) => world.cluster.events.filter(({ about }) => about.kind === kind);

describe('the log', () => {
  it('has one line for like pods, with the true cause, and does not repeat it every minute', async () => {
    const { logs, runFor } = await barred(20);
    await runFor(29 * MINUTE);
    const aboutPods = () => logs.filter(({ fields }) => fields?.pods);
    expect(aboutPods()).toMatchObject([
      { severity: 'warning', message: expect.stringMatching(/17 more.*CPUS.*2/), fields: { podCount: 20 } },
    ]);
    await runFor(2 * MINUTE);
    expect(aboutPods()).toHaveLength(2);
  });

  it('has one line for an idle run, with its metrics', async () => {
    const { logs, runFor, scale } = await simulate({ groups: [{ name: 'w', size: 2, minSize: 2 }] });
    await runFor(5 * MINUTE);
    logs.length = 0;
    await scale();
    expect(logs).toMatchObject([
      {
        message: expect.stringMatching(/nothing to do.*2 nodes/),
        metrics: { RunSucceeded: 1, Nodes: 2, PendingPods: 0, HeldBack: 0 },
      },
    ]);
  });

  it('measures what the alarms watch', async () => {
    const { world, logs, scale } = await barred(2);
    world.cluster.controls = { pauses: [{}] };
    await world.advance(10 * MINUTE);
    await scale();
    expect(logs.at(-1).metrics).toMatchObject({ PendingPods: 2, OldestPendingSeconds: 610, HeldBack: 1 });
  });
});

describe('Events', () => {
  it('give a pod its cause, are limited in each run, and are renewed before they expire', async () => {
    const { world, scale, runFor } = await barred(60);
    await scale();
    expect(eventsOn(world, 'Pod')).toHaveLength(50);
    expect(eventsOn(world, 'Pod')[0]).toMatchObject({
      reason: 'NotTriggerScaleUp',
      message: expect.stringMatching(/quota CPUS/i),
      about: { uid: expect.any(String) },
    });
    await runFor(25 * MINUTE);
    expect(eventsOn(world, 'Pod')).toHaveLength(60);
    await runFor(10 * MINUTE);
    expect(eventsOn(world, 'Pod')).toHaveLength(120);
  });

  it('follow a pod and its node from growth to removal', async () => {
    const { world, runFor } = await simulate({
      groups: [{ name: 'w' }],
      apps: [{ name: 'web', requests: { cpu: 3000 } }],
    });
    await runFor(5 * MINUTE);
    world.scale('web', 0);
    await runFor(15 * MINUTE);
    expect(world.cluster.events.map(({ about, reason }) => `${about.kind} ${reason}`)).toEqual([
      'Status ScaledUpGroup',
      'Pod TriggeredScaleUp',
      'Pod PendingEnded',
      'Node ScaleDown',
    ]);
  });

  it('do not claim growth that the cloud did not accept, and their own failure does not fail the run', async () => {
    const { world, logs, scale } = await simulate({
      groups: [{ name: 'w' }],
      apps: [{ name: 'web', requests: { cpu: 3000 } }],
    });
    const failing = (method) => ({
      intercept: (call, send) => (call.method === method ? Promise.reject(new Error('Broken.')) : send()),
    });
    await scale(failing('reread'));
    expect(eventsOn(world, 'Pod')).toMatchObject([
      { reason: 'NotTriggerScaleUp', message: expect.stringMatching(/Broken/) },
    ]);
    await scale(failing('emitEvents'));
    expect(logs.slice(-2)).toMatchObject([{ severity: 'warning' }, { metrics: { RunSucceeded: 1, NodesAdded: 1 } }]);
  });
});

describe('the status ConfigMap', () => {
  it('has Cluster Autoscaler’s layout, the version, and settings that read back without the secret', async () => {
    const written = {
      'scale-down-unneeded-time': '90s',
      nodes: '0:5:x',
      'gpu-total': 't4:0:8',
      'node-group-auto-discovery': 'asg:tag=a,b=c',
    };
    const { world, runFor } = await simulate(
      { groups: [{ name: 'w', size: 1 }], apps: [{ name: 'web', replicas: 2, requests: { cpu: 3000 } }] },
      { ...written, 'notification-webhook': 'https://hooks.example.test/s3cr3t' },
    );
    const [first] = await runFor(2 * MINUTE);
    const data = world.cluster.stores.status.current.value;
    expect(parse(data.status)).toMatchObject({
      autoscalerStatus: 'Running',
      clusterWide: { health: { status: 'Healthy', lastTransitionTime: first.now }, scaleUp: { status: 'InProgress' } },
      nodeGroups: [
        {
          name: 'w',
          health: { cloudProviderTarget: 2, maxSize: 10, nodeCounts: { registered: { ready: 1 } } },
          scaleDown: { status: 'NoCandidates' },
        },
      ],
    });
    expect([data.version, settingsSchema.parse(parse(data.settings))]).toEqual([
      VERSION,
      settingsSchema.parse(written),
    ]);
    expect(JSON.stringify(data)).not.toContain('s3cr3t');
  });
});
