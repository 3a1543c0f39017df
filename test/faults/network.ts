import { RefusedError } from '../../shared/model/errors.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { type Call, isWrite } from '../../shared/simulation/calls.ts';
import { type Exchange, isCloudWrite, lastRead, type Run } from './records.ts';

const ON_ANY_CALL = ['throttle', 'timeOut', 'slow', 'freeze', 'dieBefore'];
const ON_WRITES = ['loseReply', 'landLate', 'dieAfter', 'freezeBeforeSend'];
const ON_DISCOVERY = ['stale', 'partial', 'empty'];
export const FAULTS = [...ON_ANY_CALL, ...ON_WRITES, ...ON_DISCOVERY, 'skew', 'extraTriggers', 'dryRuns'];

const TIME_OUT = 10 * SECOND;
const STALEST = 90 * SECOND;

/** The calls that matter most are the rarest, so they are spoilt far more often. */
function weightOf(call: Call): number {
  if (isCloudWrite(call)) return 8;
  if (call.method === 'discover') return 5;
  return call.node || call.pod ? 3 : 1;
}

/** Carries a trial's calls, spoils some of them, and shows each to the rules. */
export class Network {
  #trial;
  /** What the cloud would have said of each group, from when. */
  #history = [];
  /** Every node that there has been, by resourceVersion. */
  #nodes = new Map();
  /** By uid. */
  #pods = new Map();

  constructor(trial) {
    this.#trial = trial;
    const { world, scenario } = trial;
    for (const node of world.cluster.nodes.values()) this.#nodes.set(node.resourceVersion, node);
    for (const pod of world.cluster.pods.values()) this.#pods.set(pod.uid, pod);
    world.on('node', ({ after }) => after && this.#nodes.set(after.resourceVersion, after));
    world.on('pod', ({ after }) => after && this.#pods.set(after.uid, after));
    if (!scenario.faults.has('stale')) return;
    const remember = (group) => this.#history.push({ at: world.now, group: world.cloud.describe(group) });
    for (const group of world.cloud.groups.values()) remember(group);
    world.on('group', remember);
  }

  carrierFor(run: Run, sender) {
    const trial = this.#trial;
    return (given, serve, signal) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const call = this.#withTrueSubject(given, run);
        const exchange: Exchange = { run, call, sentAt: trial.world.now, fault: this.#faultFor(call) };
        run.exchanges.push(exchange);
        if (isCloudWrite(call)) trial.cloudWrites.push(exchange);
        trial.tell('sent', exchange);
        const reply = (delay, error = exchange.error) =>
          sender.after(delay, () => {
            exchange.told = signal.aborted ? signal.reason : (error ?? 'Answer');
            if (exchange.told === 'Answer') resolve(exchange.answer);
            else reject(exchange.told);
          });
        this.#travel(exchange, () => this.#arrive(exchange, serve), reply, sender);
      });
  }

  /** A call carries the run's own copy of a group, node or pod. The checks get the one that the world gave out. */
  #withTrueSubject(call, run: Run): Call {
    const { cloud } = this.#trial.world;
    if (call.node) return { ...call, node: this.#nodes.get(call.node.resourceVersion) };
    if (call.pod) return { ...call, pod: this.#pods.get(call.pod.uid) };
    if (!call.group) return call;
    const { name } = call.group;
    const group = lastRead(run, 'reread', name)?.answer ?? cloud.describe(cloud.group(name));
    return { ...call, group, ...(call.order && { to: group.targetSize + call.order.count }) };
  }

  #faultFor(call: Call): string | undefined {
    const { world, scenario, calmFrom } = this.#trial;
    if (world.now >= calmFrom) return undefined;
    if (scenario.faultFor) return scenario.faultFor(call);
    if (!world.random.chance(scenario.faultRate * weightOf(call))) return undefined;
    const own = isWrite(call) ? ON_WRITES : call.method === 'discover' ? ON_DISCOVERY : [];
    const fault = world.random.pick([...ON_ANY_CALL, ...own, ...own]);
    return scenario.faults.has(fault) ? fault : undefined;
  }

  #travel({ fault, call }: Exchange, arrive, reply, sender) {
    const trial = this.#trial;
    const { random, timeline } = trial.world;
    const latency = random.between(5, 40);
    const deliver = (delay, then = () => reply(0)) => {
      trial.inFlight++;
      timeline.after(delay, () => {
        trial.inFlight--;
        arrive();
        then();
      });
    };
    const freeze = () => {
      const duration = random.between(5 * SECOND, 4 * MINUTE);
      sender.freeze(duration);
      return duration;
    };

    switch (fault) {
      case 'throttle':
        return reply(latency, new (isCloudWrite(call) ? RefusedError : Error)('The request was throttled.'));
      case 'timeOut':
        return reply(TIME_OUT, new Error('The request timed out.'));
      case 'loseReply':
        return deliver(latency, () => reply(0, new Error('The connection was reset.')));
      case 'landLate':
        reply(TIME_OUT, new Error('The request timed out.'));
        return deliver(TIME_OUT + random.between(0, 15 * SECOND), () => {});
      case 'slow':
        return deliver(random.between(0, 4 * SECOND), () => reply(random.between(0, 4 * SECOND)));
      case 'freeze':
        freeze();
        return deliver(latency);
      case 'freezeBeforeSend':
        return deliver(freeze() + latency);
      case 'dieBefore':
        return sender.kill();
      case 'dieAfter':
        sender.kill();
        return deliver(latency);
      default:
        return deliver(latency);
    }
  }

  #arrive(exchange: Exchange, serve): void {
    const trial = this.#trial;
    trial.tell('arriving', exchange);
    exchange.servedAt = trial.world.now;
    try {
      exchange.answer = serve();
      if (ON_DISCOVERY.includes(exchange.fault)) exchange.answer = this.#spoil(exchange.answer, exchange.fault);
    } catch (error) {
      exchange.error = error;
    }
    trial.tell('served', exchange);
  }

  /** A driver turns a list that breaks off into an unreadable group. What it cannot see is age, or a wrong filter. */
  #spoil(discovery, fault: string) {
    const { random, now } = this.#trial.world;
    if (fault === 'empty') return { ...discovery, groups: [], unreadableGroups: [] };
    if (fault === 'stale') {
      const asOf = now - random.between(0, STALEST);
      const earlier = (fresh) =>
        this.#history.findLast(({ at, group }) => at <= asOf && group.name === fresh.name)?.group;
      const groups = discovery.groups.map((fresh) => ({
        ...(earlier(fresh) ?? fresh),
        runningOperations: fresh.runningOperations,
      }));
      return { ...discovery, groups };
    }
    const lost = discovery.groups.filter(() => random.chance(0.5));
    return {
      ...discovery,
      groups: discovery.groups.filter((group) => !lost.includes(group)),
      unreadableGroups: [
        ...discovery.unreadableGroups,
        ...lost.map(({ name }) => ({ name, message: 'The list broke off.' })),
      ],
    };
  }
}
