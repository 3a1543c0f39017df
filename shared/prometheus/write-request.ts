// The body of Prometheus remote write 1.0: a protobuf WriteRequest in Snappy's block format.

import { PbfWriter } from 'pbf';
import { compress } from 'snappyjs';
import type { Sample } from '../model/ports/metrics.ts';
import { compareText } from '../model/text.ts';
import type { Instant } from '../model/time.ts';

const FIXED_64 = 1;
/** The NaN 0x7ff0000000000002, low half first. A JavaScript number would not keep its bits. */
const STALE = [2, 0x7ff00000];

function writeLabel([name, value]: [string, string], pbf: PbfWriter): void {
  pbf.writeStringField(1, name);
  pbf.writeStringField(2, value.toWellFormed());
}

function writePoint([value, at]: [Sample['value'], Instant], pbf: PbfWriter): void {
  if (value === 'Stale') {
    pbf.writeTag(1, FIXED_64);
    for (const half of STALE) pbf.writeFixed32(half);
  } else pbf.writeDoubleField(1, value);
  pbf.writeVarintField(2, at);
}

export function writeRequest(samples: readonly Sample[], common: Sample['labels'], at: Instant): Uint8Array {
  function writeSeries({ name, labels, value, isFirst }: Sample, pbf: PbfWriter): void {
    // The protocol wants labels sorted, and none empty.
    const all = Object.entries({ ...common, ...labels, __name__: name }).filter(([, text]) => text !== '');
    for (const label of all.sort(([a], [b]) => compareText(a, b))) pbf.writeMessage(1, writeLabel, label);
    if (isFirst) pbf.writeMessage(2, writePoint, [0, at - 1]);
    pbf.writeMessage(2, writePoint, [value, at]);
  }
  const request = new PbfWriter();
  for (const sample of samples) request.writeMessage(1, writeSeries, sample);
  return compress(request.finish());
}
