import { describe, expect, it } from 'vitest';
import { actionsOf, saying, verdictOn } from '../../support/actions.ts';
import { filling, group, node, pod, vmId } from '../../support/documents.ts';
import { planOf } from '../../support/planning.ts';

describe('two Nodes with one providerID', () => {
  const twin = (options) => node('twin', { providerID: vmId('w', 0), age: 900, ...options });

  it('keep the VM while both are Ready, as the other may be the one that runs on it', () => {
    const plan = planOf([group('w', { nodes: 1 }), twin(), pod('db', { on: 'twin', owner: null })]);
    expect(actionsOf(plan)).toEqual({});
    expect(verdictOn(plan, 'w-0')).toMatchObject(saying('SharedVm', /twin/));
  });

  it('let it go when the other is a leftover', () => {
    expect(actionsOf(planOf([group('w', { nodes: 1 }), twin({ ready: false })]))).toEqual({ remove: ['w-0'] });
  });

  it('name each other', () => {
    const plan = planOf([group('w', { nodes: 1 }), filling('w', 1), twin({ ready: false })]);
    expect(verdictOn(plan, 'twin')).toMatchObject(saying('SharedVm', /w-0/));
  });
});
