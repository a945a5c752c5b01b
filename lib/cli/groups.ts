/** Every command, by the user's job, with the everyday ones first. Each is a file in commands/. */
const GROUPS: Record<string, string[]> = {
  'Find and continue a conversation': ['sessions', 'resume', 'why'],
  'Move a project, or take it elsewhere': ['mv', 'cp', 'carry', 'undo', 'export', 'import'],
  'Set up': ['init', 'status', 'uninstall'],
  'Keep an agent in its worktree': ['bind', 'wrap', 'unwrap', 'mcp', 'serve'],
  'Run a call at most once': ['once', 'slots'],
  Upkeep: ['prune', 'classify', 'snapshot', 'publish'],
};

export const COMMANDS: string[] = Object.values(GROUPS).flat();

/** yargs lists commands in one run. This puts a heading before the first of each group. */
export const withGroupHeadings = (help: string): string =>
  Object.entries(GROUPS).reduce(
    (text, [heading, [first]]) =>
      text.replace(new RegExp(`^(?=  rootbound ${first}\\b)`, 'm'), `\n${heading}:\n`),
    help.replace('\nCommands:\n', ''),
  );
