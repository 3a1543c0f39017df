import { describe, expect, it } from 'vitest';
import { actionsOf } from '../../support/actions.ts';
import { filling, group, pod, pods, taint } from '../../support/documents.ts';
import { decide, planOf } from '../../support/planning.ts';

describe('what members teach', () => {
  const small = { allocatable: { memory: '3Gi' } };
  const db = pod('db', { memory: '3500Mi' });
  const taught = () => decide([group('w', { min: 1, launchConfig: 'v1', nodes: [small] })]).memory;

  it('outlives a scale to zero, until the launch configuration changes', () => {
    const grownWith = (launchConfig) =>
      actionsOf(planOf([group('w', { launchConfig }), pods(3, 'web', { memory: '2Gi' })], {}, { memory: taught() }));
    expect(grownWith('v1')).toEqual({ grow: { w: 3 } });
    expect(grownWith('v2')).toEqual({ grow: { w: 1 } });
  });

  it.each([
    ['outdated', { ...small, vm: { launchConfig: 'v0' } }],
    ['Ready for under a minute', { ...small, readySince: 0.5 }],
  ])('is not taken from one that is %s', (_, member) => {
    expect(planOf([group('w', { launchConfig: 'v1', nodes: [member] }), filling('w', 1), db]).grow).toHaveLength(1);
  });

  it('leaves out what only some have, and what passes', () => {
    const nodes = [{ labels: { pet: 'yes' }, taints: [taint('debug')], age: 30 }, {}].map((member) => ({
      ...member,
      taints: [taint('DeletionCandidateOfClusterAutoscaler'), taint('dedicated'), ...(member.taints ?? [])],
    }));
    const { learned } = decide([group('w', { nodes })]).memory.groups.w;
    expect(learned.taints.map(({ key }) => key)).toEqual(['dedicated']);
    expect(Object.keys(learned.labels).sort()).toEqual([
      'kubernetes.io/arch',
      'kubernetes.io/os',
      'topology.kubernetes.io/zone',
    ]);
  });

  it('includes the room that static pods take', () => {
    const given = [
      group('w', { nodes: 1 }),
      pod('proxy', { on: 'w-0', owner: 'Node', cpu: '1500m' }),
      filling('w', 1, '2500m'),
    ];
    expect(actionsOf(planOf([given, pods(2, 'web', { cpu: '2' })]))).toEqual({ grow: { w: 2 } });
  });
});
