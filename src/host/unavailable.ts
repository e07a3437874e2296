/** Stands in, in a browser, for what only a local install can do. */
export function needsInstall(what: string, command = "npm start"): () => never {
  return () => {
    throw new Error(`${what} cannot be done in a browser: install the course, and run \`${command}\`.`);
  };
}
