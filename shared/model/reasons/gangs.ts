import type { ReasonDocs } from './reason.ts';

/** Where a ProvisioningRequest, or a PodGroup with pending pods, stands. */
export const GANG_REASONS = {
  GangFits: { cause: 'Ready nodes have room for all of the gang’s pods.', fix: 'None.' },
  GangGrowing: {
    cause: 'This run scales up for the gang, or the nodes that it needs are already on their way.',
    fix: 'None.',
  },
  GangDoesNotFit: {
    cause:
      'Some of the gang’s pods could get no node. Davit therefore adds none for it, and removes those that it had already added.',
    fix: 'Follow the reason given for each group, or make the gang smaller.',
  },
  GangLacksMembers: {
    cause:
      'The gang needs more pods to start than Davit can scale up for. The others do not exist yet, or something holds them back.',
    fix: 'Read the verdicts on its pods, or lower `minMember`.',
  },
  GangTooMuchWork: {
    cause: 'Planning the gang takes more steps than `max-planning-steps` allows.',
    fix: 'Delete gangs that can never run, or raise the setting.',
  },
  NoCapacity: {
    cause: 'The Ready nodes have no room for a request of the class `check-capacity`, and that class never scales up.',
    fix: 'Wait for room, or use the class `best-effort-atomic-scale-up`.',
  },
  Booked: { cause: 'The request is provisioned, and its room is reserved for ten minutes.', fix: 'None.' },
  RequestEnded: {
    cause: 'The request has failed, or its reservation has expired.',
    fix: 'Create a new request if room is still wanted.',
  },
  RequestInvalid: {
    cause: 'The request names a PodTemplate that does not exist, or asks for too many pods.',
    fix: 'Create the PodTemplate first, and then a new request.',
  },
} as const satisfies ReasonDocs;

export type GangReason = keyof typeof GANG_REASONS;
