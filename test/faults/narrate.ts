import { isMark } from '../../shared/model/node.ts';
import { offeringKey } from '../../shared/model/offering.ts';
import { isWrite } from '../../shared/simulation/calls.ts';

function describe({ method, store, name, group, to, ids, replace, on, node, marks, pod, order }) {
  const resize = to === undefined ? undefined : `${group.targetSize} to ${to}`;
  const parts = [
    method,
    store,
    name,
    group?.name,
    resize,
    order && `${order.token.slice(0, 8)} ${order.offerings.map(offeringKey)}`,
    ids,
    replace && 'replace',
    on,
    node?.name,
    marks && Object.keys(marks),
    pod?.id,
  ];
  return parts.filter((part) => part !== undefined).join(' ');
}

/** An onlooker that tells a trial as it goes. */
export const narrator = (print) => (trial) => {
  const { world } = trial;
  const say = (line) => print(`${new Date(world.now).toISOString().slice(11, 23)} ${line}`);
  const isNews = ({ call, fault }) => fault || (isWrite(call) && !call.store && call.method !== 'emitEvents');
  world.on('vmLaunched', ({ name, providerID, fate, model }) =>
    say(`  VM ${name} launched: ${providerID}, ${offeringKey(model.offering)}, ${fate}`),
  );
  world.on('vmStopping', ({ vm, cause }) => say(`  VM ${vm.name} stops: ${cause}`));
  world.on('launchFailed', ({ name }) => say(`  group ${name} failed to launch`));
  world.on('node', ({ before, after }) => {
    const marks =
      after?.taints.filter((taint) => isMark(taint) || taint.effect === 'NoExecute').map(({ key }) => key) ?? [];
    say(`  node ${(after ?? before).name} ${after ? `${after.ready ? 'Ready' : 'NotReady'} ${marks}` : 'gone'}`);
  });
  world.on('pod', ({ before, after }) => {
    if (after && (!before || before.nodeName !== after.nodeName))
      say(`    pod ${after.id} ${after.nodeName ?? 'pending'}`);
  });
  const verdicts = new Map();
  return {
    upset: (name) => say(`UPSET ${name}`),
    sent: (exchange) =>
      isNews(exchange) && say(`${exchange.run.id} ${describe(exchange.call)} ${exchange.fault?.toUpperCase() ?? ''}`),
    served: ({ run, call, sentAt, error }) =>
      ((error && !call.store) || world.now - sentAt > 1000) &&
      say(`${run.id} ${describe(call)} arrives ${error?.message ?? ''}`),
    ended(run, { result, error }) {
      for (const { node, reason, message } of run.role === 'scaler' ? (result?.nodes ?? []) : []) {
        if (verdicts.get(node) !== reason && reason !== 'NotChecked')
          say(`${run.id} on ${node}: ${reason}. ${message}`);
        if (reason !== 'NotChecked') verdicts.set(node, reason);
      }
      for (const { pods, reason, message, groups = [] } of run.role === 'scaler' ? (result?.pods ?? []) : []) {
        const reasons = [reason, ...groups.map((group) => group.reason)].join(' ');
        if (verdicts.get(pods[0]) !== reasons) say(`${run.id} on ${pods[0]}: ${reasons}. ${message}`);
        verdicts.set(pods[0], reasons);
      }
      for (const { gang, reason, message, groups } of run.role === 'scaler' ? (result?.gangs ?? []) : []) {
        const reasons = [reason, ...groups.slice(0, 2).map((group) => `${group.group}=${group.reason}`)].join(' ');
        if (verdicts.get(gang) !== reasons) say(`${run.id} on ${gang}: ${reasons}. ${message}`);
        verdicts.set(gang, reasons);
      }
      if (error) say(`${run.id} threw: ${error.message}`);
      for (const { status, message } of result?.outcomes ?? [])
        if (status !== 'Done') say(`${run.id} ${status}: ${message}`);
    },
  };
};
