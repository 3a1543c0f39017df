/** Why a node is removed, as it stood when that was decided. */
export interface RemovalCause {
  /** The name of a method of disruption, such as `Unneeded`; or `Unready`, `NeverJoined`, `VmGone` or `Unknown`. */
  readonly reason: string;
  /** With the figures that decided. */
  readonly message: string;
  /** How many pods had to move. Absent when that is not known. */
  readonly podsToMove?: number;
}

/** The last word on a node that is gone, or on pods that have stopped waiting. */
export interface Closing {
  readonly kind: 'Node' | 'PendingSpell';
  /** `node/NAME`, `pod/NAMESPACE/NAME`, or `vm/PROVIDER_ID` for a VM that never registered. */
  readonly subject: string;
  /** Other pods whose spell was the same. */
  readonly others?: readonly string[];
  /** Of the Node, or of the pods in the order of `subject` and `others`. A name can be used again, and a uid cannot. */
  readonly uids?: readonly string[];
  /** A `RemovalCause`'s; for a spell `Scheduled`, `Deleted` or `NoLongerPending`. */
  readonly reason: string;
  /** The cause with its figures. */
  readonly message: string;
  /** Of a spell: the group whose node the pods last waited for. */
  readonly group?: string;
  /** Of a node. */
  readonly providerID?: string;
  readonly hourlyCost?: number;
  readonly podsToMove?: number;
  /** The step of this run that removed the node. Absent if the run found it gone. */
  readonly action?: 'remove' | 'reap' | 'forget';
  /** Of a spell: that of `subject`, which waited longest. It is the sum of the phases. */
  readonly seconds?: number;
  /** Seconds by what was waited for, in the order in which each first came up. */
  readonly phases?: Readonly<Record<string, number>>;
}
