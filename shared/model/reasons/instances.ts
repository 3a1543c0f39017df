import type { ReasonDocs } from './reason.ts';

export const INSTANCE_REASONS = {
  Booting: { cause: 'The VM is starting, and still has time to become a node.', fix: 'None.' },
  Confirming: {
    cause:
      'The VM did not become a node in time. The reaper waits for `reap-confirm-time` before it deletes or replaces it.',
    fix: 'To keep it for debugging, tag it `davit-keep` now.',
  },
  NeverJoined: {
    cause: 'The VM did not become a working node in time, so the reaper deletes or replaces it.',
    fix: 'Read the boot log in the reaper’s log line.',
  },
  KeptByTag: {
    cause: 'The VM has the tag `davit-keep`, so the reaper leaves it alone.',
    fix: 'Remove the tag when you are done with it.',
  },
  NotReaped: {
    cause: 'The VM did not become a node in time, but something keeps the reaper from deleting it.',
    fix: 'Deal with what the message names.',
  },
  Parked: {
    cause:
      'The VM is in a warm pool, on standby or stopped. Davit does not expect it to become a node, and does not delete it.',
    fix: 'None.',
  },
  Stopping: { cause: 'The VM is being deleted.', fix: 'None.' },
} as const satisfies ReasonDocs;

export type InstanceReason = keyof typeof INSTANCE_REASONS;
