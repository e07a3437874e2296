// What `npm start` does for a workspace, for the notebooks that are saved in a browser.
import type { z } from "zod";
import { validate } from "../../../io/validate.js";
import {
  carryAnswers,
  copiesAmong,
  editionsFile,
  editionsSchema,
  type NewEdition,
  notebookSchema,
} from "../../../setup/editions.js";
import type { Drive } from "./jupyter.js";

/** `site` describes the published notebooks, and `addressOf` says where each is. */
export async function addNewEditions(
  drive: Drive,
  site: z.output<typeof editionsSchema>,
  addressOf: (name: string) => string,
): Promise<NewEdition[]> {
  const storage = await drive.storage;
  const saved = new Set(await storage.keys());
  const record = await storage.getItem(editionsFile);
  const given = record ? validate(editionsSchema, record.content, editionsFile) : site;
  const stubs = new Set([...given.stubs, ...site.stubs]);
  const editions = { ...site.editions, ...given.editions };
  const keep = (): Promise<unknown> =>
    drive.save(editionsFile, { format: "json", content: { ...site, editions, stubs: [...stubs] } });

  const changed: NewEdition[] = [];
  for (const [name, edition] of Object.entries(site.editions)) {
    const isOutdated = editions[name] !== edition && saved.has(name);
    editions[name] = edition;
    if (!isOutdated) continue;
    const notebook = notebookSchema.parse(await (await fetch(addressOf(name), { cache: "reload" })).json());
    const { latest, next } = copiesAmong(name, (copy) => saved.has(copy));
    const theirs = notebookSchema.safeParse((await storage.getItem(latest))?.content).data ?? { cells: [] };
    const answers = carryAnswers(theirs, notebook, stubs);
    await drive.save(next, { type: "notebook", format: "json", content: notebook });
    await keep();
    changed.push({ name, updated: next, answers });
  }
  await keep();
  return changed;
}
