// Makes the reference for commands from what `--help` prints.
import type { Sandbox } from '../support/sandbox.ts';

export const COMMANDS_PAGE = 'docs/reference/commands.md';

const OPENING = `# Commands

<!-- Written by \`npm run docs\`, from the commands' own definitions. -->

This is what \`rootbound COMMAND --help\` prints. [Settings](settings.md#every-command) has what holds for every command.`;

const COMMON_OPTION = /^ +(-C|--root|--version|-h, --help) .*\n( {12,}(?!-)\S.*\n)*/gm;

async function section(box: Sandbox, name: string) {
  const help = (await box.ok([name, '--help'])).replace(COMMON_OPTION, '').replace('Options:\n\n', '');
  return `### ${name}\n\n\`\`\`text\n${help.trimEnd()}\n\`\`\``;
}

export async function commandsPage(box: Sandbox) {
  const [listing] = (await box.ok(['--help'])).split('\nOptions:');
  const parts = [OPENING];
  for (const [, heading, name] of listing.matchAll(/^(\S.*):$|^ {2}rootbound (?!completion)(\w+)/gm))
    parts.push(heading ? `## ${heading}` : await section(box, name));
  return `${parts.join('\n\n')}\n`;
}
