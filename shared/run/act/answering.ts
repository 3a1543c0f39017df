import { ConflictError } from '../../model/errors.ts';
import type { Outcome, Plan } from '../../model/plan.ts';
import { listOf } from '../../model/text.ts';
import { type Acting, attempt, skip, wait } from './acting.ts';

export function answer({ request: id, conditions }: Plan['answer'][number], acting: Acting): Promise<Outcome> {
  return attempt({ action: 'answer', subject: id }, acting, async () => {
    const request = acting.snapshot.provisioningRequests?.find((each) => each.id === id);
    if (!request) throw skip(`ProvisioningRequest ${id} is gone.`);
    await acting.lease.confirm();
    await acting.cluster.setConditions(request, conditions, acting.signal).catch((error) => {
      throw error instanceof ConflictError ? wait(error.message) : error;
    });
    const set = listOf(conditions.map(({ type, status }) => `${type}=${status}`));
    return `Set ${set} on ProvisioningRequest ${id}: ${conditions.at(-1)?.message}`;
  });
}
