// The client gives hooks no id for a call. One is made up, by which the command can be found in the chat again.

/** FNV-1a. It only tells one session's commands apart, and node:crypto is slow to load. */
function checksum(command: string): string {
  let hash = 0x81_1c_9d_c5;
  for (const byte of Buffer.from(command.trim())) hash = Math.imul(hash ^ byte, 0x01_00_01_93);
  return (hash >>> 0).toString(16);
}

export const callIdFor = (command: string): string => `${checksum(command)}-${Date.now()}-${process.pid}`;

export const isCallOf = (callId: string, command: unknown): boolean =>
  typeof command === 'string' && callId.startsWith(`${checksum(command)}-`);
