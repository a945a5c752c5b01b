// Prints a table of every `*.bench.ts`, or of those named. `--usual` leaves out the run at ten times the size.
import fs from 'node:fs';
import os from 'node:os';
import type { Benchmark, Figure } from './measure.ts';

const words = process.argv.slice(2);
const named = words.filter((word) => !word.startsWith('-'));
const all = fs.readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);

const unknown = named.find((name) => !all.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". The topics are ${all.join(', ')}.`);
  process.exit(2);
}

const shown = (figure?: Figure) =>
  figure
    ? `${Number(figure.value.toPrecision(3))} ${figure.unit}${figure.detail ? ` (${figure.detail})` : ''}`
    : '';

console.log(
  `Node ${process.version}, ${os.type()} ${os.arch()}, ${os.availableParallelism()} x ${os.cpus()[0].model}\n`,
);
console.log('| Figure | Target | Usual size | Ten times the size |\n| --- | --- | --- | --- |');
for (const name of named.length > 0 ? named : all) {
  const { measure }: { measure: Benchmark } = await import(`./${name}.bench.ts`);
  const usual = await measure(1);
  const large = words.includes('--usual') ? [] : await measure(10);
  for (const figure of usual) {
    const target =
      figure.target === undefined
        ? ''
        : `${figure.target}${figure.value > figure.target ? ', **missed**' : ''}`;
    console.log(
      `| ${figure.what} | ${target} | ${shown(figure)} | ${shown(large.find(({ what }) => what === figure.what))} |`,
    );
  }
}
