import type { Metafile } from 'esbuild';
import { fs, glob } from 'zx';

/** Writes the licence of every package that was bundled or copied into dist/. */
export async function writeNotices(file: string, metafiles: Metafile[], copied: string[]): Promise<void> {
  const bundled = metafiles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []);
  const notices = [];
  for (const folder of [...new Set([...bundled, ...copied])].sort()) {
    const { name, version, license } = (await fs.readJson(`${folder}/package.json`)) as Record<
      string,
      string
    >;
    const texts = await glob('licen[cs]e*', { cwd: folder, caseSensitiveMatch: false, absolute: true });
    notices.push(
      `${name} ${version} (${license})`,
      ...texts.sort().map((text) => fs.readFileSync(text, 'utf8')),
    );
  }
  await fs.writeFile(file, notices.join('\n\n'));
}
