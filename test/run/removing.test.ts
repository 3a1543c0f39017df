import { describe, expect, it } from 'vitest';
import { RefusedError } from '../../shared/model/errors.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { isWrite } from '../../shared/simulation/calls.ts';
import { NO_WAITS } from '../support/planning.ts';
import { die, simulate } from '../support/simulation.ts';
import { on, sent, taintsIn } from '../support/worlds.ts';

/** Two nodes with a small pod each, so that one can go. */
const spare = () =>
  simulate(
    { groups: [{ name: 'w', size: 2 }], apps: [{ name: 'web', replicas: 2, requests: { cpu: 500 } }] },
    NO_WAITS,
  );

describe('a removal', () => {
  it('taints, evicts, deletes the VM by name and then the Node', async () => {
    const { world, calls, runFor } = await spare();
    await runFor(2 * MINUTE);
    const steps = calls.filter(({ method }) => ['setMarks', 'evict', 'remove', 'deleteNode'].includes(method));
    expect(steps.map(({ method, marks }) => (marks ? Object.keys(marks).join('+') : method))).toEqual([
      'draining',
      'evict',
      'draining+deleting',
      'remove',
      'deleteNode',
    ]);
    expect([world.cloud.group('w').target, [...world.cluster.nodes.keys()], world.cluster.pendingPods]).toEqual([
      1,
      ['w-2'],
      [],
    ]);
  });

  it('is finished by later runs, whichever write the first died at', async () => {
    const complete = await spare();
    await complete.runFor(2 * MINUTE);
    const writes = complete.calls.filter(isWrite).length;
    for (let fatal = 1; fatal <= writes; fatal++) {
      const { world, start, runFor } = await spare();
      let seen = 0;
      const intercept = (call, send, clock) =>
        isWrite(call) && ++seen === fatal ? send().then(() => die(clock)) : send();
      for (let minute = 0; minute < 2; minute++)
        await Promise.all([start('scaler', { intercept }), world.advance(MINUTE)]);
      await runFor(6 * MINUTE);
      expect({
        fatal,
        target: world.cloud.group('w').target,
        nodes: world.cluster.nodes.size,
        taints: taintsIn(world),
      }).toEqual({ fatal, target: 1, nodes: 1, taints: [] });
    }
  });

  it('goes on for as long as it makes progress, when a budget lets one pod go at a time', async () => {
    const apps = [{ name: 'web', replicas: 12, requests: { cpu: 100 }, budgets: [1] }];
    const quick = { ...NO_WAITS, 'max-pod-eviction-time': '1m', 'max-graceful-termination-sec': 60 };
    const { world, calls, runFor } = await simulate({ groups: [{ name: 'w', size: 2 }], apps }, quick);
    await runFor(10 * MINUTE);
    expect([world.cluster.nodes.size, sent(calls, 'evict').length]).toEqual([1, 6]);
  });

  it('stops short of a pod that landed after the plan, and is then cancelled', async () => {
    const { world, calls, scale } = await simulate({ groups: [{ name: 'w', size: 1 }] }, NO_WAITS);
    const tolerations = [{ key: '', operator: 'Exists', value: '', effect: '' }];
    const first = await scale(
      on('setMarks', (send) => {
        world.deploy({ name: 'debug', kind: 'Bare', requests: { cpu: 100 }, tolerations });
        return send();
      }),
    );
    expect(first.outcomes).toMatchObject([{ status: 'Waiting', message: expect.stringMatching(/debug-1 landed/) }]);
    expect((await scale()).restore).toHaveLength(1);
    expect([sent(calls, 'evict'), sent(calls, 'remove'), taintsIn(world)]).toEqual([[], [], []]);
  });

  it('evicts nothing from a node that was protected after the plan', async () => {
    const { world, calls, scale } = await spare();
    const annotations = { 'cluster-autoscaler.kubernetes.io/scale-down-disabled': 'true' };
    const { outcomes } = await scale(
      on('setMarks', (send) => {
        for (const node of [...world.cluster.nodes.values()]) {
          if (node.annotations !== annotations) world.cluster.putNode({ ...node, annotations });
        }
        return send();
      }),
    );
    expect(outcomes).toMatchObject([{ status: 'Skipped', message: expect.stringMatching(/is protected/) }]);
    await scale();
    expect([sent(calls, 'evict'), taintsIn(world)]).toEqual([[], []]);
  });

  it('does not begin on a dead node that has become Ready since the plan', async () => {
    const settings = { ...NO_WAITS, 'scale-down-unready-time': '0s', 'disruption-budget': 0 };
    const { world, calls, scale } = await simulate({ groups: [{ name: 'w', size: 1 }] }, settings);
    const setReady = (ready) =>
      world.cluster.putNode({ ...world.cluster.nodes.get('w-1'), ready, readyChangedAt: world.now });
    setReady(false);
    const { outcomes } = await scale(
      on('setMarks', (send) => {
        if (!world.cluster.nodes.get('w-1').ready) setReady(true);
        return send();
      }),
    );
    expect(outcomes).toMatchObject([{ status: 'Skipped', message: expect.stringMatching(/has become Ready/) }]);
    expect([sent(calls, 'remove'), taintsIn(world)]).toEqual([[], []]);
  });

  it('gives the node back when the cloud clearly refuses, and only then', async () => {
    const refused = await simulate({ groups: [{ name: 'w', size: 1 }] }, NO_WAITS);
    await refused.scale(on('remove', () => Promise.reject(new RefusedError('Denied.'))));
    expect(taintsIn(refused.world)).toEqual([]);
    expect((await refused.scale()).nodes[0].reason).toBe('Resting');

    const unclear = await simulate({ groups: [{ name: 'w', size: 1 }] }, NO_WAITS);
    await unclear.scale(on('remove', () => Promise.reject(new Error('Timed out.'))));
    await unclear.scale();
    expect([taintsIn(unclear.world), sent(unclear.calls, 'remove').length]).toEqual([
      ['ToBeDeletedByClusterAutoscaler', 'DeletingByDavit'],
      1,
    ]);
  });

  it('that the cloud refuses for good stops drains in the group, for longer each time', async () => {
    const { world, calls, scale } = await spare();
    const refusing = on('remove', () => Promise.reject(new RefusedError('Not in a system pool.', { lasting: true })));
    const minutesOfTries = [];
    for (let minute = 0; minute < 240; minute += 5) {
      const before = sent(calls, 'remove').length;
      await scale(refusing);
      if (sent(calls, 'remove').length > before) minutesOfTries.push(minute);
      await world.advance(5 * MINUTE);
    }
    const hoursBetween = minutesOfTries.slice(1).map((at, index) => Math.floor((at - minutesOfTries[index]) / 60));
    expect(hoursBetween).toEqual([1, 2]);
    expect(sent(calls, 'evict').length).toBeLessThanOrEqual(3);
    const held = { reason: 'GroupHeld', message: expect.stringContaining('Not in a system pool.') };
    expect([(await scale()).nodes, taintsIn(world)]).toMatchObject([[held, held], []]);
  });

  it('is not given back on a refusal while an earlier call may still arrive', async () => {
    const { world, scale } = await simulate({ groups: [{ name: 'w', size: 1 }] }, NO_WAITS);
    await scale(on('remove', () => Promise.reject(new Error('Timed out.'))));
    const taintsAfter = async (minutes) => {
      await world.advance(minutes * MINUTE);
      await scale(on('remove', () => Promise.reject(new RefusedError('Slow down.'))));
      return taintsIn(world).length;
    };
    expect([await taintsAfter(3), await taintsAfter(8)]).toEqual([2, 0]);
  });

  it('in one group goes on while another group fails', async () => {
    const { world, scale } = await simulate(
      {
        groups: [
          { name: 'a', size: 1 },
          { name: 'b', size: 1 },
        ],
      },
      NO_WAITS,
    );
    await scale({
      intercept: (call, send) =>
        call.method === 'reread' && call.name === 'a' ? Promise.reject(new Error('500')) : send(),
    });
    expect(['a', 'b'].map((name) => world.cloud.group(name).target)).toEqual([1, 0]);
  });
});

describe('the reaper', () => {
  async function stuck(cloud, fate = 'NeverJoins') {
    const simulation = await simulate({
      cloud,
      groups: [{ name: 'w', size: 1 }],
      apps: [{ name: 'web', replicas: 2, requests: { cpu: 3000 } }],
    });
    simulation.world.cloud.group('w').nextFates.push(fate);
    await simulation.runFor(14 * MINUTE);
    return simulation;
  }

  it.each([['aws'], ['azure'], ['gcp'], ['aws', 'NeverReady']])(
    'replaces a VM on %s, and the pods run',
    async (...given) => {
      const { world, calls, runFor } = await stuck(...given);
      await runFor(10 * MINUTE);
      expect(world.cloud.group('w').members.map(({ name }) => name)).toEqual(['w-1', 'w-3']);
      expect([world.cluster.pendingPods, sent(calls, 'remove').length, world.cluster.nodes.size]).toEqual([[], 1, 2]);
    },
  );

  it('logs the masked boot log and its likely cause before the VM goes', async () => {
    const { world, logs, reap } = await stuck('aws');
    world.cloud.group('w').members[1].bootLog =
      'kubeadm join --token abcdef.0123456789abcdef\ndial tcp 10.0.0.1:443: i/o timeout\n';
    await world.advance(2 * MINUTE);
    let loggedFirst = '';
    await reap(
      on('remove', (send) => {
        loggedFirst = JSON.stringify(logs);
        return send();
      }),
    );
    expect(loggedFirst).toMatch(/API server is unreachable.*--token \[masked\]/);
    expect(JSON.stringify(logs)).not.toContain('0123456789abcdef');
  });

  it('spares a VM that joined after the plan', async () => {
    const { world, calls, reap } = await stuck('aws');
    await world.advance(2 * MINUTE);
    const vm = world.cloud.group('w').members[1];
    const result = await reap(
      on('inspect', (send) => {
        world.cluster.kubelets.register(vm.name, vm.group.template, vm.providerID);
        return send();
      }),
    );
    expect([result.outcomes[0].status, sent(calls, 'remove')]).toEqual(['Skipped', []]);
  });

  it('stops recycling a group whose VMs keep failing, and reports it', async () => {
    const { world, calls, runFor } = await simulate(
      { groups: [{ name: 'w', size: 1, minSize: 2 }], apps: [{ name: 'web', requests: { cpu: 3000 } }] },
      { 'enforce-node-group-min-size': true },
    );
    world.cloud.group('w').fate = 'NeverJoins';
    const results = await runFor(120 * MINUTE + SECOND);
    expect(sent(calls, 'remove')).toHaveLength(3);
    expect(results.at(-1).findings.map(({ reason }) => reason)).toContain('GroupKeepsFailing');
  });
});
