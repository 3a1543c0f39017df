/** The last word on a node that is gone, or on pods that have stopped waiting. */
export interface Closing {
  readonly kind: 'Node' | 'PendingSpell';
  /** Such as `node/NAME` or `pod/NAMESPACE/NAME`. */
  readonly subject: string;
  /** Other pods whose spell was the same. */
  readonly others?: readonly string[];
  readonly reason: string;
  /** The cause with its figures. */
  readonly message: string;
  readonly group?: string;
  /** Of a node. */
  readonly providerID?: string;
  readonly hourlyCost?: number;
}
