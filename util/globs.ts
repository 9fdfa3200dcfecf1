import picomatch from "picomatch";

/** Whether a path from a command line has wildcards that the shell expanded. */
export const isGlob = (path: string) => /[*?]/.test(path);

/** Matches the paths that such a glob stands for, and what is in those that are folders. */
export const underGlob = (glob: string): ((path: string) => boolean) =>
  picomatch([glob, `${glob}/**`], { dot: true, noextglob: true });
