// A pretrained model's tokenizer and chat template, through Hugging Face's own packages.
import once from "lodash/once.js";
import partition from "lodash/partition.js";
import { z } from "zod";
import { readFile } from "../../host/files.js";
import { InputError, messageOf } from "../../io/errors.js";
import { readJson } from "../../io/json-file.js";
import type { ChatTokenizer } from "../model.js";
import { type ModelFiles, requireFile } from "./hub.js";

/** The part of the package that is used. Its own declarations do not resolve under Node's rules. */
export interface HubTokenizer {
  encode(text: string, options: { add_special_tokens: boolean }): { ids: number[] };
  decode(
    ids: number[],
    options: Record<"skip_special_tokens" | "clean_up_tokenization_spaces", boolean>,
  ): string;
  token_to_id(token: string): number | undefined;
}

const token = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]);
const namedTemplates = z
  .array(z.object({ name: z.string(), template: z.string() }))
  .transform((templates) => templates.find(({ name }) => name === "default")?.template);
const settingsSchema = z.looseObject({
  bos_token: token.nullish(),
  eos_token: token.nullish(),
  chat_template: z.union([z.string(), namedTemplates]).nullish(),
});
const generationSchema = z.object({ eos_token_id: z.union([z.int(), z.array(z.int())]).nullish() });

const definitionSchema = z.looseObject({
  model: z.looseObject({}),
  added_tokens: z.array(z.looseObject({ content: z.string(), special: z.boolean().optional() })).default([]),
});

interface LoadedTokenizer {
  tokenizer: HubTokenizer;
  settings: z.output<typeof settingsSchema>;
  controlTokens: string[];
  /** Builds the same tokenizer without them. */
  withoutControlTokens: () => HubTokenizer;
}

export async function loadHubTokenizer(files: ModelFiles): Promise<LoadedTokenizer> {
  const path = await requireFile(files, "tokenizer.json");
  const definition = readJson(definitionSchema, path);
  const settings = readJson(settingsSchema, await requireFile(files, "tokenizer_config.json"));
  const { Tokenizer } = (await import("@huggingface/tokenizers")) as unknown as {
    Tokenizer: new (definition: object, settings: object) => HubTokenizer;
  };
  // Qwen's <tool_call> is not marked as special, and steers the model all the same.
  const [control, others] = partition(
    definition.added_tokens,
    ({ content, special }) => special || /^<.+>$/.test(content),
  );
  try {
    return {
      tokenizer: new Tokenizer(definition, settings),
      settings,
      controlTokens: control.map(({ content }) => content),
      withoutControlTokens: once(() => new Tokenizer({ ...definition, added_tokens: others }, settings)),
    };
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error)}`);
  }
}

/**
 * Llama 3.2's template writes today's date, so a seed's prompts would change overnight, even within an episode.
 * It is always the day that the template itself falls back on.
 */
function fixedDate(format: string): string {
  const fields: Record<string, string> = {
    Y: "2024",
    m: "07",
    d: "26",
    b: "Jul",
    B: "July",
    H: "00",
    M: "00",
  };
  return format.replace(/%(.)/g, (whole, code: string) => fields[code] ?? whole);
}

export async function loadChatTokenizer(files: ModelFiles): Promise<ChatTokenizer> {
  // This file wins over the template in the settings, as in `transformers`. It is fetched before them, so that a
  // model whose settings are cached needs no network to learn that it has no such file.
  const file = "chat_template.jinja";
  if (!files.has("tokenizer_config.json")) await files.find(file);
  const { tokenizer, settings, controlTokens, withoutControlTokens } = await loadHubTokenizer(files);
  const { bos_token, eos_token } = settings;
  const templatePath = settings.chat_template && !files.has(file) ? undefined : await files.find(file);
  const source = templatePath ? readFile(templatePath).toString() : settings.chat_template;
  const generationPath = await files.find("generation_config.json");
  const declared = generationPath ? readJson(generationSchema, generationPath).eos_token_id : undefined;
  const stops = [declared ?? [], (eos_token ? tokenizer.token_to_id(eos_token) : undefined) ?? []];
  const { Template } = await import("@huggingface/jinja");
  let template: InstanceType<typeof Template> | undefined;
  const asIs = { skip_special_tokens: false, clean_up_tokenization_spaces: false };

  return {
    encode: (text) => tokenizer.encode(text, { add_special_tokens: false }).ids,
    encodeText: (text) => withoutControlTokens().encode(text, { add_special_tokens: false }).ids,
    controlTokens,
    decode: (ids) => (ids.length === 0 ? "" : tokenizer.decode([...ids], asIs)),
    stopTokens: [...new Set(stops.flat())],
    render(messages, { openReply = true, tools } = {}) {
      if (!source)
        throw new InputError(`${files.name} has no chat template. Choose its instruction-tuned variant.`);
      try {
        template ??= new Template(source.replace(/\bstrftime_now\b/g, "strftime_fixed"));
        const names = { bos_token: bos_token ?? "", eos_token: eos_token ?? "" };
        return template.render({
          messages,
          tools: tools ?? null,
          add_generation_prompt: openReply,
          strftime_fixed: fixedDate,
          ...names,
        });
      } catch (error) {
        throw new InputError(`The chat template of ${files.name} failed: ${messageOf(error)}`);
      }
    },
  };
}
