import { describe, expect, it } from 'vitest';
import { actionsOf } from '../support/actions.ts';
import { filling, group, pod } from '../support/documents.ts';
import { planOf } from '../support/planning.ts';

describe('a pod that never preempts', () => {
  const spec = { preemptionPolicy: 'Never' };
  const filler = pod('filler', { on: 'w-0', cpu: '1500m', spec: { priority: -100 } });
  const crowded = (nodes) => [group('w', { nodes }), filling('w', 1, '2200m'), filler];

  it('gets a node, where another would take the room of an expendable pod', () => {
    expect(actionsOf(planOf([crowded(1), pod('job', { cpu: '1' })]))).toEqual({});
    expect(actionsOf(planOf([crowded(1), pod('job', { cpu: '1', spec })]))).toEqual({ grow: { w: 1 } });
  });

  it('is not evicted toward the room of an expendable pod', () => {
    expect(actionsOf(planOf([crowded(2), pod('job', { on: 'w-1', cpu: '1' })]))).toEqual({ remove: ['w-1'] });
    expect(actionsOf(planOf([crowded(2), pod('job', { on: 'w-1', cpu: '1', spec })]))).toEqual({});
  });
});
