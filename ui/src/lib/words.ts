export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function fileName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

export function folderName(path: string): string {
  return path.split(/[\\/]/).at(-2) ?? "";
}

/** Enough of a path to tell one `tools.json` from another. */
export function shortPath(path: string): string {
  return `${folderName(path)}/${fileName(path)}`;
}

export function sourceName({ module, path }: { module: string | null; path: string }): string {
  return module ?? fileName(path);
}

/** Such as `double, 14×13`. One item has no size. */
export function classAndSize(value: { class: string; size: number[] }): string {
  const lengths = value.size.map((length) => length.toLocaleString("en"));
  if (["", "1,1"].includes(value.size.join())) return value.class;
  return `${value.class}, ${lengths.length === 1 ? `${lengths[0]} long` : lengths.join("×")}`;
}

export function byteSize(bytes: number): string {
  if (bytes < 1024) return count(bytes, "byte");
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 3);
  return `${(bytes / 1024 ** power).toFixed(1)} ${["KB", "MB", "GB"][power - 1]}`;
}

export function fileAndLine({ file, line }: { file: string; line: number | null }): string {
  return line ? `${fileName(file)}, line ${line}` : fileName(file);
}

export function duration(milliseconds: number): string {
  if (milliseconds < 9.95) return `${milliseconds.toFixed(1)} ms`;
  if (milliseconds < 999.5) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** The time of day for today, and the date for any other day. */
export function moment(unixSeconds: number): string {
  const date = new Date(unixSeconds * 1000);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString([], { timeStyle: "short" })
    : date.toLocaleDateString([], { dateStyle: "medium" });
}

/** Help text without the first line that became its title, and with wrapped sentences joined. */
export function helpBody(description: string, title: string): string {
  const [first = "", ...rest] = description.split("\n");
  const body = first.replace(/[.。]$/, "") === title ? rest.join("\n") : description;
  return body.trim().replace(/(?<=[^\n]{60})\n(?=\p{L})/gu, " ");
}

export function commaList(text: string): string[] {
  return text
    .split(/[,，、]/)
    .map((item) => item.trim())
    .filter(Boolean);
}

/** Gives each field of a JSON object a line. It works on the text, so numbers keep their digits. */
export function spacedJson(text: string): string {
  if (!/^[[{]/.test(text) || !isJson(text)) return text;
  let depth = 0;
  return text.replace(/"(?:[^"\\]|\\.)*"|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") depth++;
    const isOuter = depth === 1 && text.startsWith('{"');
    if (token === "}" || token === "]") depth--;
    const outer = { "{": "{\n  ", ",": ",\n  ", "}": "\n}" }[token];
    return (isOuter && outer) || ({ ",": ", ", ":": ": " }[token] ?? token.trim());
  });
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Spells out the characters that could hide or reorder what the user is asked to approve. */
export function revealHidden(json: string): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(
    /[\p{Default_Ignorable_Code_Point}\p{Cf}\u007f-\u009f\u2028\u2029]/gu,
    (hidden) => hidden.split("").map(escape).join(""),
  );
}
