// A form for a function's arguments. What the user types goes out as JSON text, so that large
// integers keep their digits.

import { isJson } from "./words";

interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  examples?: unknown[];
  enum?: unknown[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface ArgumentField {
  name: string;
  /** None where the schema allows any. */
  types: string[];
  description: string;
  required: boolean;
  /** As JSON. With none, the value is typed. */
  choices: string[];
  placeholder: string;
}

/** A held value, or the part of it that `select` leads to. */
export interface Reference {
  $handle: string;
  select?: string;
}

const SAMPLES: Record<string, string> = { array: "[1, 2, 3]", object: '{"name": 1}' };

export function fieldsOf(inputSchema: object): ArgumentField[] {
  const { properties = {}, required = [] } = inputSchema as Schema;
  return Object.entries(properties).map(([name, schema]) => {
    const branches = schema.anyOf ?? [schema];
    const types = branches.flatMap((branch) => branch.type ?? []).filter((type) => type !== "null");
    const type = types.join();
    const choices = schema.enum ?? (type === "boolean" ? [true, false] : []);
    const sample = schema.default ?? schema.examples?.[0];
    return {
      name,
      types,
      description: schema.description ?? "",
      required: required.includes(name),
      choices: choices.map((choice) => JSON.stringify(choice)),
      placeholder: sample === undefined ? (SAMPLES[type] ?? "") : plain(sample),
    };
  });
}

export function plain(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** `given` has one entry for each field. An empty field is left out, unless it is required text. */
export function argumentsText(fields: ArgumentField[], given: (string | Reference)[]): string {
  const entries = fields.flatMap((field, at) => {
    const entry = given[at] ?? "";
    const json = typeof entry === "string" ? asJson(field, entry) : JSON.stringify(entry);
    return json ? [`${JSON.stringify(field.name)}: ${json}`] : [];
  });
  return `{${entries.join(", ")}}`;
}

function asJson({ types, choices, required }: ArgumentField, typed: string): string {
  if (types.join() === "string" && !choices.length)
    return typed || required ? JSON.stringify(typed) : "";
  const text = typed.trim();
  if (!text) return "";
  const isBare = types.includes("array") && !types.includes("string") && !/^[[{]/.test(text);
  const list = isBare && (types.length === 1 || /[\s,;]/.test(text)) ? `[${text}]` : text;
  // What is not JSON, such as `.5` or `[1 2; 3 4]`, the app reads as it would an agent's string.
  return isJson(list) ? list : JSON.stringify(list);
}
