// A Windows home that was copied into WSL names its folders as Windows does. Inside rootbound such a path has the
// form `/C:/src/app` or `/UNC:/server/share`: it is absolute, names nothing here, and can be shifted like any other.

/** A Windows path in that form. Any other text stays as it is. */
export function portablePath(path: string): string {
  if (path.startsWith('/') || !/^([a-z]:[\\/]|\\\\)/i.test(path)) return path;
  const plain = path
    .replaceAll('\\', '/')
    .replace(/^\/\/\?\/UNC/, '/')
    .replace(/^\/\/\?\//, '');
  return `/${plain.replace(/^\/\//, 'UNC:/')}`.replace(/\/+$/, '');
}

export const isWindowsPath = (portable: string): boolean => /^\/([a-zA-Z]|UNC):(\/|$)/.test(portable);

/** A portable path as its own system spells it. */
export const nativePath = (portable: string): string =>
  isWindowsPath(portable) ? portable.slice(1).replace(/^UNC:/, '/').replaceAll('/', '\\') : portable;
