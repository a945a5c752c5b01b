import { toolProgram } from './tools.ts';

/** The words that start a program with one more file in /etc, or undefined where that cannot be done. */
export async function withManagedFile(box, name: string, text: string) {
  box.write(`etc/${name}`, text);
  const kept = ['passwd', 'group', 'alternatives', 'ld.so.cache'].flatMap((one) => [
    '--ro-bind-try',
    `/etc/${one}`,
    `/etc/${one}`,
  ]);
  const words = [toolProgram('bwrap'), '--dev-bind', '/', '/', '--bind', box.path('etc'), '/etc', ...kept];
  return process.platform === 'linux' && (await box.run(words[0], [...words.slice(1), 'true'])).status === 0
    ? words
    : undefined;
}
