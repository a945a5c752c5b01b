// Draws the README's picture from the guides' first samples, which come from a real run.
import { readPage } from './pages.ts';

export const PICTURE = 'docs/terminal.svg';

const SHOWN = ['worktrees', 'getting-work-back', 'finding-a-conversation'];

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

function colourOf(line: string) {
  if (line.startsWith('agent>')) return '#ffa657';
  return line.startsWith('$') ? '#7ee787' : '#e6edf3';
}

export function picture() {
  const samples = SHOWN.map((name) => /```console\n([^]*?)```/.exec(readPage(`docs/guides/${name}.md`))[1]);
  const lines = samples.join('\n').replaceAll('/home/me', '~').trimEnd().split('\n');
  const rows = lines.map(
    (line, index) =>
      `<text x="16" y="${26 + 17 * index}" fill="${colourOf(line)}" xml:space="preserve">${escaped(line)}</text>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="830" height="${24 + 17 * rows.length}" font-family="ui-monospace, Menlo, DejaVu Sans Mono, monospace" font-size="13">
<rect width="100%" height="100%" rx="8" fill="#161b22"/>
${rows.join('\n')}
</svg>
`;
}
