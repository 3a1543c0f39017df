import type { ReasonDocs } from './reason.ts';

/** Where a ProvisioningRequest, or a PodGroup with pending pods, stands. */
export const GANG_REASONS = {
  GangFits: { cause: 'Ready nodes have room for all of it.', fix: 'None.' },
  GangGrowing: { cause: 'This run buys the nodes that it lacks, or they are on their way.', fix: 'None.' },
  GangDoesNotFit: {
    cause: 'Not all of it can get a node, so none is bought, and those that came for it are given back.',
    fix: 'Follow the reason given for each group, or make the gang smaller.',
  },
  GangLacksMembers: {
    cause: 'Fewer of its pods exist and may buy a node than it needs to start.',
    fix: 'Read the verdicts on its pods, or lower `minMember`.',
  },
  GangTooMuchWork: {
    cause: 'Planning it is more work than `max-planning-steps` allows.',
    fix: 'Delete gangs that can never run, or raise the setting.',
  },
  NoCapacity: {
    cause: 'The Ready nodes lack room for a `check-capacity` request, which buys none.',
    fix: 'Wait for room, or use the class `best-effort-atomic-scale-up`.',
  },
  Booked: { cause: 'The request is provisioned, and its room is held for ten minutes.', fix: 'None.' },
  RequestEnded: {
    cause: 'The request has failed, or its booking has run out.',
    fix: 'Create a new request if room is still wanted.',
  },
  RequestInvalid: {
    cause: 'The request names a PodTemplate that does not exist, or too many pods.',
    fix: 'Create the PodTemplate first, and then a new request.',
  },
} as const satisfies ReasonDocs;

export type GangReason = keyof typeof GANG_REASONS;
