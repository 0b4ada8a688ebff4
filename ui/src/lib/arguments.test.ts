import { expect, test } from "vitest";
import { argumentsText, fieldsOf } from "./arguments";

test.each([
  [{ type: "string" }, 'say "hi"', '{"x": "say \\"hi\\""}'],
  [{ type: "string" }, "12", '{"x": "12"}'],
  [{ type: "string" }, "", "{}"],
  [{ type: ["string", "null"] }, "true", '{"x": "true"}'],
  [{ anyOf: [{ type: "string" }, { type: "null" }] }, "1", '{"x": "1"}'],
  [{ type: "string", enum: ["a"] }, '"a"', '{"x": "a"}'],
  [{ type: "integer" }, "9007199254740993", '{"x": 9007199254740993}'],
  [{ type: "number" }, " .5 ", '{"x": ".5"}'],
  [{ type: "number" }, "-Inf", '{"x": "-Inf"}'],
  [{ type: "number" }, '1, "y": 2', '{"x": "1, \\"y\\": 2"}'],
  [{ type: "array" }, "1, 2 3", '{"x": "[1, 2 3]"}'],
  [{ type: "array" }, "[1 2; 3 4]", '{"x": "[1 2; 3 4]"}'],
  [{ type: "array" }, '["a b"]', '{"x": ["a b"]}'],
  [{ type: "array" }, "4", '{"x": [4]}'],
  [{ type: "array" }, '"a b", "c"', '{"x": ["a b", "c"]}'],
  [{ type: ["number", "array"] }, "4", '{"x": 4}'],
  [{ type: ["number", "array"] }, "4 5", '{"x": "[4 5]"}'],
  [{}, "word", '{"x": "word"}'],
])("%j typed as %s", (schema, typed, expected) => {
  expect(argumentsText(fieldsOf({ properties: { x: schema } }), [typed])).toBe(expected);
});

test("a held value goes to a field of any type", () => {
  const fields = fieldsOf({ properties: { x: { type: "string" }, y: { type: "array" } } });
  expect(argumentsText(fields, [{ $handle: "h1" }, { $handle: "h2", select: "[0]" }])).toBe(
    '{"x": {"$handle":"h1"}, "y": {"$handle":"h2","select":"[0]"}}',
  );
});

test("required text may be empty", () => {
  const fields = fieldsOf({ properties: { x: { type: "string" } }, required: ["x"] });
  expect(argumentsText(fields, [])).toBe('{"x": ""}');
});
