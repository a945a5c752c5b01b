const MIB = 2 ** 20;

/** The most that rootbound reads of each kind of input, in bytes. docs/reference/settings.md lists them. */
export const LIMITS = {
  hookPayload: 64 * MIB,
  mcpMessage: 128 * MIB,
  transcriptLine: 128 * MIB,
  configFile: MIB,
  /** Files that grow with use: `.claude.json`, the prompt history, registries, journals. */
  dataFile: 256 * MIB,
  pointerFile: MIB,
} as const;

export const describeSize = (bytes: number): string =>
  bytes < MIB ? `${Math.ceil(bytes / 1024)} KiB` : `${Math.ceil(bytes / MIB)} MiB`;
