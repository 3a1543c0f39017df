// The parts that IAM policies are written with.
import type { Terms } from '../../shared/clouds/aws/tags.ts';
import { joined } from './cloudformation.ts';

export interface Statement {
  readonly Effect: 'Allow';
  readonly Action: readonly string[];
  readonly Resource: unknown;
  readonly Condition?: object;
}

export const allow = (Action: readonly string[], Resource: unknown, Condition?: object): Statement => ({
  Effect: 'Allow',
  Action,
  Resource,
  ...(Condition && { Condition }),
});

type Place = Partial<Record<'region' | 'account', string>>;

/** In the stack's own region and account, unless told otherwise. */
export function arn(service: string, resource: string | object, { region, account }: Place = {}): object {
  const place = [region ?? { Ref: 'AWS::Region' }, account ?? { Ref: 'AWS::AccountId' }];
  return joined(':', ['arn', { Ref: 'AWS::Partition' }, service, ...place, resource]);
}

/** A condition on the tags that a resource has, or on those that a request gives it. */
export const tagged = (terms: Terms, on: 'Resource' | 'Request' = 'Resource'): object => ({
  StringLike: Object.fromEntries(Object.entries(terms).map(([key, value]) => [`aws:${on}Tag/${key}`, value ?? '*'])),
});
