/** Why a search for devices gave no answer. `Fault` stops the scheduler too, and `Unjudged` only Davit. */
export interface Trouble {
  readonly kind: 'Fault' | 'Unjudged';
  /** A clause that reads after "it", the pod. */
  readonly clause: string;
}

export const fault = (clause: string): Trouble => ({ kind: 'Fault', clause });
export const unjudged = (clause: string): Trouble => ({ kind: 'Unjudged', clause });

export const TOO_MUCH_WORK = unjudged('has device claims that are more work to judge than Davit allows one pod');

/** Counts the work for one pod on one host. It returns false once that is more than is allowed. */
export type Spend = (steps: number) => boolean;
