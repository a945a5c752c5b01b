import picomatch from 'picomatch';

/** As in `.gitignore`, a pattern with no inner slash matches at any depth, and a folder's matches all in it. */
export function excludedBy(patterns: string[]): (path: string) => boolean {
  const globs = patterns
    .map((pattern) => pattern.replace(/\/$/, ''))
    .map((pattern) => (pattern.includes('/') ? pattern.replace(/^\.?\//, '') : `**/${pattern}`))
    .flatMap((glob) => (glob === '' ? '**' : [glob, `${glob}/**`]));
  return picomatch(globs, { dot: true, nonegate: true, flags: 's' });
}
