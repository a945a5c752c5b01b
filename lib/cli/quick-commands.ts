/** These also come in one bundle, which starts 35 ms sooner than the 70 shared pieces that each would load. */
export const QUICK_COMMANDS = ['sessions', 'why', 'mv'];
