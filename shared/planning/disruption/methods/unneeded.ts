import { isEmpty } from '../../simulation/occupants.ts';
import { keptForNextPod } from '../consolidation/last-room.ts';
import { restsAfterMoves } from '../consolidation/moves.ts';
import { isCheckDue, type Method } from '../method.ts';
import { ownWait } from '../waits.ts';

/** Removes an underused or NotReady node whose pods fit elsewhere, once it has been so for long enough. */
export const unneeded: Method = {
  name: 'Unneeded',
  needsRunningPods: (context) => isCheckDue(({ target, minimum }) => target > minimum.size, context),
  claim: (member) => ({
    urgency: 'Optional',
    waits: (coolDown, scope) => [
      ownWait(member, isEmpty(member, scope), scope),
      ...restsAfterMoves(member, scope),
      ...keptForNextPod(member, scope),
      coolDown,
    ],
  }),
};
