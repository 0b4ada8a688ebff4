import { expect, test } from "vitest";
import {
  byteSize,
  classAndSize,
  commaList,
  duration,
  fileName,
  helpBody,
  revealHidden,
  spacedJson,
} from "./words";

test.each([
  [0.26, "0.3 ms"],
  [999.6, "1.0 s"],
  [59_990, "1 min 0 s"],
  [125_000, "2 min 5 s"],
])("%d ms reads as %s", (milliseconds, expected) => expect(duration(milliseconds)).toBe(expected));

test.each([
  ["C:\\Lab data\\fit.m", "fit.m"],
  ["/lab/é/", "é"],
])("%s is named %s", (path, expected) => expect(fileName(path)).toBe(expected));

test("a list takes any comma and drops blanks", () => {
  expect(commaList(" a, b，c,, ")).toEqual(["a", "b", "c"]);
});

test.each([
  [
    '{"a":[1,2],"b,":{"c":9007199254740993}}',
    '{\n  "a": [1, 2],\n  "b,": {"c": 9007199254740993}\n}',
  ],
  ['[1,"\\",: "]', '[1, "\\",: "]'],
  ["{}", "{}"],
  ["[info] a,b", "[info] a,b"],
])("%s is spaced out", (json, expected) => expect(spacedJson(json)).toBe(expected));

test("help text loses its title and its hard wraps, and keeps its short lines", () => {
  const long = "word ".repeat(15).trim();
  expect(helpBody(`Fit.\n${long}\nend.\nx: input`, "Fit")).toBe(`${long} end.\nx: input`);
});

test("hidden characters are spelled out, and the JSON keeps its meaning", () => {
  const json = '"日本\u202egpj.exe\u{e0041}"';
  expect(revealHidden(json)).toBe('"日本\\u202egpj.exe\\udb40\\udc41"');
  expect(JSON.parse(revealHidden(json))).toBe(JSON.parse(json));
});

test.each([
  [[], "double"],
  [[1, 1], "double"],
  [[1000], "double, 1,000 long"],
  [[14, 13], "double, 14×13"],
])("the size %j", (size, expected) => {
  expect(classAndSize({ class: "double", size })).toBe(expected);
});

test.each([
  [0, "0 bytes"],
  [1024, "1.0 KB"],
  [8_000_000, "7.6 MB"],
  [2 ** 40, "1024.0 GB"],
])("%i bytes", (bytes, expected) => {
  expect(byteSize(bytes)).toBe(expected);
});
