import { DOCTOR_REASONS } from './doctor.ts';
import { FINDING_REASONS } from './findings.ts';
import { GANG_REASONS } from './gangs.ts';
import { INSTANCE_REASONS } from './instances.ts';
import { NODE_REASONS } from './nodes.ts';
import { GROUP_REASONS, POD_REASONS } from './pods.ts';

/** Every reason code, by what it is said of. A code may serve several of these. */
export const REASONS = {
  pods: POD_REASONS,
  groups: GROUP_REASONS,
  gangs: GANG_REASONS,
  nodes: NODE_REASONS,
  instances: INSTANCE_REASONS,
  findings: FINDING_REASONS,
  doctor: DOCTOR_REASONS,
};
