import type { Command } from 'commander';
import { repeatable } from './flags.ts';

export interface WhatIfFlags {
  readonly add?: readonly string[];
  readonly withoutNode?: readonly string[];
  readonly withoutZone?: readonly string[];
}

export const withWhatIf = (command: Command): Command =>
  command
    .option('--add <file>', 'what if these manifests were applied? Can be repeated', repeatable)
    .option('--without-node <name>', 'what if this node were lost? Can be repeated', repeatable)
    .option('--without-zone <zone>', 'what if this zone were lost? Can be repeated', repeatable);
