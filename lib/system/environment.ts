/** Variables as a caller passed them down. Nothing below the entry points reads its own. */
export type Environment = Readonly<Record<string, string | undefined>>;
