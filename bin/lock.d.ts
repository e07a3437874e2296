/** Runs `work` while no other process holds the lock `folder`. A dead holder's lock is taken over. */
export function withLock<T>(folder: string, work: () => Promise<T>): Promise<T>;

/** Whether another process on this machine has this id, and has not ended. */
export function isRunning(pid: number): boolean;
