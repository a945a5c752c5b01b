/** For what is only looked at on the side, where a file that cannot be read is as good as none. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
