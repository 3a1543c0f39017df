import { dump } from 'js-yaml';
import { InputError } from '../../model/errors.ts';
import { harmless } from '../../model/text.ts';
import { parseDocuments, type SourceDocument } from '../parse.ts';
import { flagsIn } from './flags.ts';
import { releaseIn } from './helm-values.ts';
import { karpenterIn } from './karpenter/objects.ts';
import { translateKarpenter } from './karpenter/translate.ts';
import { argumentsInManifest, argumentsOf } from './manifest.ts';
import { argumentsIn, argumentsInScript } from './shell.ts';
import { type Imported, translateFlags } from './translate.ts';
import { expand, type Variables } from './variables.ts';

/** No manifest starts with a flag or a program's name. */
function isCommandLine(text: string): boolean {
  const first = text.split(/[\r\n]/).find((line) => !/^\s*(#|$)/.test(line)) ?? '';
  return /^\s*(['"]?--?[a-z]|(exec\s+)?[^\s:"'[{]*cluster-autoscaler(\s|$))/i.test(first);
}

function importValues(documents: readonly SourceDocument[], source: string, variables: Variables): Imported {
  const release = releaseIn(documents, source);
  if (!release) {
    const advice =
      'give its Deployment, its flags, the output of `helm get values` or `helm template`, or Karpenter’s NodePools';
    throw new InputError(`${source}: holds no Cluster Autoscaler container or Helm values; ${advice}`);
  }
  const flags = flagsIn(argumentsOf(release.container, source, variables), source);
  const imported = translateFlags(flags, source, expand(release.cluster, variables));
  return { ...imported, notes: [...release.notes, ...imported.notes] };
}

/** A manifest in YAML or JSON, a part of one, the chart's Helm values, a command line, or Karpenter's objects. */
export function importText(text: string, source: string, variables: Variables): Imported {
  const translate = (words: readonly string[]): Imported => translateFlags(flagsIn(words, source), source);
  if (isCommandLine(text)) return translate(argumentsInScript(expand(text, variables), source));
  const documents = parseDocuments(text, source);
  const words = argumentsInManifest(documents, source, variables);
  const karpenters = karpenterIn(documents);
  if (karpenters.length === 0) return words ? translate(words) : importValues(documents, source, variables);
  if (!words) return translateKarpenter(karpenters, source, variables);
  const imported = translate(words);
  return { ...imported, notes: [...imported.notes, 'Karpenter’s objects were left out. Import them by themselves.'] };
}

/** Words that a shell has already split. */
export function importWords(words: readonly string[], variables: Variables): Imported {
  const source = 'command line';
  const expanded = words.map((word) => expand(word, variables));
  return translateFlags(flagsIn(argumentsIn(expanded, source), source), source);
}

/** What a person should read before using the config. It holds names but no values, and each is one line. */
export function remarksOn({ from, noEffect, notes }: Imported): string[] {
  const byReason = [...Map.groupBy(noEffect, ({ why }) => why)];
  const dropped = byReason.map(([why, flags]) => `${flags.map(({ flag }) => flag).join(', ')}: ${why}`);
  // A field's path is too long to share its line.
  const fields = byReason.flatMap(([why, flags]) => [why, ...flags.map(({ flag }) => `  ${flag}`)]);
  const titled = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [title, ...lines.map((line) => `  ${harmless(line)}`)] : [];
  const left =
    from === 'Karpenter'
      ? titled('What does not carry over:', fields)
      : titled('Flags that have no effect in Davit:', dropped);
  return [...titled('Before you deploy:', notes), ...left];
}

export function configText(imported: Imported): string {
  const comments = [`Imported from ${imported.from}.`, ...remarksOn(imported)].map((line) => `# ${line}\n`);
  return comments.join('') + dump({ apiVersion: 'davit/v1', kind: 'Config', spec: imported.config }, { lineWidth: -1 });
}
