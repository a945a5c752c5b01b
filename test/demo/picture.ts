// Draws docs/terminal.svg from real output, with the scratch home shown as `~`.
// Run it with `npx tsx scripts/run-isolated.ts test/demo/picture.ts`.
import fs from 'node:fs';
import { join } from 'node:path';
import { runClaude } from '../support/claude.ts';
import { runCodex } from '../support/codex.ts';
import { runPi } from '../support/pi.ts';
import { createSandbox, repository } from '../support/sandbox.ts';

const box = createSandbox();
const app = box.repo('home/app');
await runPi(box, { cwd: app, prompt: 'Explain the build' });
await runCodex(box, { cwd: app, prompt: 'Add tests for the cart' });
await runClaude(box, {
  cwd: box.worktree(app, 'home/app/trees/login'),
  args: ['--name', 'Fix the login form'],
});

const lines: string[] = [];
for (const command of ['mv app shop', 'sessions -C shop', 'undo -C shop']) {
  const output = await box.ok(command.split(' '), { cwd: box.home });
  lines.push(`$ rootbound ${command}`, ...output.replaceAll(box.home, '~').split('\n'));
}
box.remove();

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const rows = lines.slice(0, -1).map((line, index) => {
  const colour = line.startsWith('$') ? '#7ee787' : '#e6edf3';
  return `<text x="16" y="${28 + 19 * index}" fill="${colour}" xml:space="preserve">${escaped(line)}</text>`;
});
fs.writeFileSync(
  join(repository, 'docs/terminal.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" width="700" height="${26 + 19 * rows.length}" font-family="ui-monospace, Menlo, DejaVu Sans Mono, monospace" font-size="14">
<rect width="100%" height="100%" rx="8" fill="#161b22"/>
${rows.join('\n')}
</svg>
`,
);
