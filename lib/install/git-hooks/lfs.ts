// `git lfs install` fails unless each of its hooks is missing or its own text. It compares only the first 1,024
// bytes, trimmed, so other lines may follow after enough spaces.

/** In the order in which LFS writes them. It stops at the first that is in its way. */
export const LFS_HOOKS = ['pre-push', 'post-checkout', 'post-commit', 'post-merge'];

export const LFS_PADDING = `${' '.repeat(1024)}\n`;

/** Whether this is the whole of a hook as LFS writes it. */
export const isLfsHook = (text: string | undefined): boolean =>
  /^#!\/bin\/sh\ncommand -v git-lfs .*\ngit lfs [a-z-]+ "\$@"\n$/.test(text ?? '');
