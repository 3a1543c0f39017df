// The closing records of nodes and VMs.

import type { Closing } from '../../model/closing.ts';
import { countsTowardTarget, type Instance, isVm } from '../../model/node-group.ts';
import type { Outcome } from '../../model/plan.ts';
import { count, money, sentences } from '../../model/text.ts';
import { formatInstant, HOUR, MINUTE } from '../../model/time.ts';
import { isLeaving } from '../../planning/state/health.ts';
import type { FinishedRun } from '../report/finished-run.ts';
import { notePlanned, type RemovalNote, readNotes, removesAnything, writeNotes } from './removal-notes.ts';

/** Long enough for a VM to stop, and for the reaper to delete a Node that is left of it. */
const CLOSED_KEPT = 15 * MINUTE;
/** For a removal of which the cluster and the cloud show neither that it went through nor that it was given up. */
const DOUBT_KEPT = HOUR;

type Fate = 'Open' | 'Gone' | 'Dropped';
type Step = Outcome & { readonly action: RemovalNote['action'] };

const isRemovalStep = (outcome: Outcome): outcome is Step =>
  outcome.status === 'Done' && ['remove', 'reap', 'forget'].includes(outcome.action);

function whatHappened({ node, providerID, group, at, replace }: RemovalNote, step: Step | undefined): string {
  if (step?.action === 'reap')
    return `${replace ? 'Replaced' : 'Deleted'} VM ${providerID} of group ${group}, which never joined.`;
  if (step?.action === 'remove') return `Removed node ${node} and its VM ${providerID} from group ${group}.`;
  if (step) return `Deleted the Node object ${node}, whose VM ${providerID} is gone.`;
  // The run that removed it was killed, or the cloud or a person was quicker.
  const what = node === undefined ? `VM ${providerID}` : `Node ${node} (VM ${providerID})`;
  return `${what}${group === undefined ? '' : ` of group ${group}`} is gone. Davit decided to remove it at ${formatInstant(at)}.`;
}

function closingOf(subject: string, note: RemovalNote, step: Step | undefined, { result }: FinishedRun): Closing {
  const { uid, reason, group, providerID, hourlyCost, podsToMove } = note;
  const message = sentences(
    whatHappened(note, step),
    note.message,
    podsToMove !== undefined && `It had ${podsToMove === 0 ? 'no pods' : count(podsToMove, 'pod')} to move.`,
    hourlyCost !== undefined && sentences(`It cost ${money(hourlyCost)}`, result.cost?.currency, 'an hour.'),
    step?.evidence?.likelyCause,
  );
  const uids = uid === undefined ? undefined : [uid];
  return {
    kind: 'Node',
    subject,
    uids,
    reason,
    message,
    group,
    providerID,
    hourlyCost,
    podsToMove,
    action: step?.action,
  };
}

/** `Unknown` while its group cannot be read. */
function vmOf({ group, providerID }: RemovalNote, { snapshot }: FinishedRun): Instance | 'Gone' | 'Unknown' {
  const instances = snapshot.groups.find(({ name }) => name === group)?.instances;
  return instances ? (instances.find(isVm(providerID)) ?? 'Gone') : 'Unknown';
}

function fateOfVm(note: RemovalNote, run: FinishedRun): Fate {
  const vm = vmOf(note, run);
  if (vm === 'Unknown') return 'Open';
  if (vm === 'Gone' || vm.state === 'Stopping') return 'Gone';
  if (note.createdAt !== undefined && (vm.createdAt ?? 0) > note.createdAt) return 'Gone';
  const isThisVm = isVm(note.providerID);
  return run.snapshot.nodes.some((node) => node.ready && isThisVm(node)) ? 'Dropped' : 'Open';
}

function fateOf(note: RemovalNote, run: FinishedRun): Fate {
  const { snapshot, result, role, now } = run;
  const node = snapshot.nodes.find(({ name, uid }) => name === note.node && uid === note.uid);
  if (note.closed) return node || now < note.at + CLOSED_KEPT ? 'Open' : 'Dropped';
  // An idle reaper looked before it took the Lease, so it may not know what another run has done since.
  if ((note.action === 'remove') !== (role === 'scaler') || now < note.at) return 'Open';
  const unlessOld = (fate: Fate): Fate => (fate === 'Open' && now > note.at + DOUBT_KEPT ? 'Dropped' : fate);
  if (note.action === 'reap') return unlessOld(fateOfVm(note, run));

  if (!node) {
    const isHidden = snapshot.undecodable.some(({ kind, name }) => kind === 'Node' && name === note.node);
    return isHidden ? 'Open' : 'Gone';
  }
  if (note.action === 'forget') return node.ready ? 'Dropped' : unlessOld('Open');
  const isAbout = (action: Outcome['action']) => (each: Outcome) =>
    each.action === action && each.subject === node.name;
  if (result.outcomes.find(isAbout('restore'))?.status === 'Done') return 'Dropped';
  if (isLeaving(node) || result.outcomes.some(isAbout('remove'))) return 'Open';
  // A node whose VM the cloud has taken loses its marks too, and that cancels nothing.
  const vm = vmOf(note, run);
  return typeof vm === 'object' && countsTowardTarget(vm) ? 'Dropped' : unlessOld('Open');
}

/** Undefined if there is nothing to close or to keep. */
export function closeRemovals(
  run: FinishedRun,
  stored: string | undefined,
): { closings: Closing[]; text: string } | undefined {
  const { result, now } = run;
  if (!stored && !removesAnything(result)) return undefined;
  const notes = readNotes(stored, now);
  notePlanned(notes, result, run);
  const steps = new Map(result.outcomes.filter(isRemovalStep).map((step) => [step.subject, step]));
  const closings: Closing[] = [];
  for (const [subject, note] of notes) {
    const step = steps.get(note.node ?? '') ?? (note.action === 'reap' ? steps.get(note.providerID ?? '') : undefined);
    const fate = step && !note.closed ? 'Gone' : fateOf(note, run);
    if (fate === 'Dropped') notes.delete(subject);
    if (fate !== 'Gone') continue;
    closings.push(closingOf(subject, note, step, run));
    const { action, node, uid, providerID, reason } = note;
    notes.set(subject, { action, at: now, node, uid, providerID, reason, message: '', closed: true });
  }
  return { closings, text: writeNotes(notes) };
}
