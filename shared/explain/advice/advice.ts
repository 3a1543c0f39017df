import { monthly } from '../cost/money.ts';

/** One change that would save money. */
export interface Advice {
  readonly kind: 'InstanceType' | 'Blocker' | 'Setting';
  /** The instance type, the blockers' reason codes, or the setting. */
  readonly subject: string;
  readonly message: string;
  readonly fix: string;
  /** A command line that makes the change. */
  readonly command?: string;
  readonly monthlySaving: number;
  /** The figure was found on a sample of the nodes, and scaled up. */
  readonly isEstimate?: boolean;
}

export const monthlyAmount = (hourly: number): number => Number(monthly(hourly));

/** One kind of advice, and what there is to know about its limits. */
export interface Advised {
  readonly advice: readonly Advice[];
  readonly notes: readonly string[];
}
