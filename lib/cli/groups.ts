/** Every command, by the user's job, with the everyday ones first. Each is a file in commands/. */
const GROUPS: Record<string, string[]> = {
  'Work in worktrees, and get work back': ['status', 'worktrees', 'restore', 'saves', 'bind'],
  'Find and continue a conversation': ['sessions', 'show', 'resume', 'why'],
  'Move a project, or take it elsewhere': ['mv', 'cp', 'carry', 'undo', 'export', 'import'],
  'Set up': ['init', 'uninstall', 'wrap', 'unwrap', 'mcp'],
  'Run a call at most once': ['once', 'slots'],
  'Seldom needed': ['prune', 'snapshot', 'publish', 'classify', 'serve'],
};

export const COMMANDS: string[] = Object.values(GROUPS).flat();

/** yargs lists commands in one run. This puts a heading before the first of each group. */
export const withGroupHeadings = (help: string): string =>
  Object.entries(GROUPS).reduce(
    (text, [heading, [first]]) =>
      text.replace(new RegExp(`^(?=  rootbound ${first}\\b)`, 'm'), `\n${heading}:\n`),
    help.replace('\nCommands:\n', ''),
  );
