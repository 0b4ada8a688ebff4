use serde_json::{Value, json};

use super::*;
use crate::Kind;

pub const TYPES: &str = r#"
import enum, numpy as np
from dataclasses import dataclass, field
from pathlib import Path as P
from typing import *
from pydantic import BaseModel, ConfigDict, Field

LIMIT = 0x10
KEY = "secret"
Metres = Annotated[float, "In metres."]
Id = NewType("Id", int)
type Pair = tuple[float, float]

class Material(str, enum.Enum):
    STEEL = "steel"
    OAK = "oak"

class Level(enum.IntEnum):
    LOW = enum.auto()
    HIGH = 5
    TOP = enum.auto()

class Planet(enum.Enum):
    EARTH = (5.97e24, 6.37e6)

@dataclass
class Part:
    name: str

@dataclass(frozen=True)
class Beam(Part):
    """A beam.

    Attributes:
        span: Between supports.
    """
    span: float = 1.5
    loads: list[float] = field(default_factory=list)
    area: float = field(init=False)
    count: ClassVar[int] = 0

class Options(TypedDict, total=False):
    steps: Required[int]
    label: str | None
    "Shown on top."

class Order(BaseModel):
    model_config = ConfigDict(extra="allow")
    size: int = Field(..., gt=0, alias="n", description="How many.")
    _secret: str

class Tree(NamedTuple):
    children: list["Tree"]
"#;

#[track_caller]
fn check(parameter: &str, expected: Value) {
    let source = format!("{TYPES}\ndef f({parameter}): pass");
    assert_eq!(
        only(read_source(&source, ALONE)).input_schema.parse()["properties"]["x"],
        expected,
        "{parameter}"
    );
}

#[test]
fn hints_become_schemas() {
    let (number, integer) = (json!({"type": "number"}), json!({"type": "integer"}));
    check("x", json!({}));
    check("x: Any", json!({}));
    check("x: Id", integer.clone());
    check("x: P", json!({"type": "string"}));
    check("x: 'list[float]'", json!({"type": "array", "items": number}));
    check("x: np.ndarray", json!({"type": "array", "items": {}}));
    check("x: Dict[str, int]", json!({"type": "object", "additionalProperties": integer}));
    check("x: tuple[int, ...]", json!({"type": "array", "items": integer}));
    check("x: Pair", json!({"type": "array", "items": number, "minItems": 2, "maxItems": 2}));
    check("x: Optional[int]", json!({"anyOf": [integer, {"type": "null"}]}));
    check(
        "x: int | list[int] | int",
        json!({"anyOf": [integer, {"type": "array", "items": integer}]}),
    );
    check("x: Literal['a', Material.OAK]", json!({"type": "string", "enum": ["a", "oak"]}));
    check("x: Metres", json!({"type": "number", "description": "In metres."}));
    check(
        "x: Annotated[int, Field(ge=-1, le=LIMIT)]",
        json!({"type": "integer", "minimum": -1, "maximum": 16}),
    );
    check("x: Annotated[str, Field(pattern='(')]", json!({"type": "string"}));
    check("x: Callable[[int], int]", json!({"description": "Python type: Callable[[int], int]."}));
    check("*x: int", json!({"type": "array", "items": integer}));
}

#[test]
fn defaults_are_shown_where_they_are_known() {
    let (integer, none) = (json!({"type": "integer"}), json!({"type": "null"}));
    check("x: int | None = None", json!({"anyOf": [integer, none]}));
    check("x: int = None", json!({"anyOf": [integer, none]}));
    check("x: int | None = 10", json!({"anyOf": [integer, none], "default": 10}));
    check(
        "x: Metres = None",
        json!({"anyOf": [{"type": "number"}, none], "description": "In metres."}),
    );
    check("x=None", json!({}));
    check("x=1e-3", json!({"default": 0.001}));
    check("x=1", json!({"default": 1}));
    check(r"x='a\tb\u00e9\d' r'\n'", json!({"default": "a\tbé\\d\\n"}));
    check("x: str = KEY", json!({"type": "string", "description": "Default: KEY."}));
    check("x={'key': KEY}", json!({"description": "Default: {'key': KEY}."}));
    check("x: int = LIMIT", json!({"type": "integer", "default": 16}));
    check("x: float = np.pi / 2", json!({"type": "number", "description": "Default: np.pi / 2."}));
    check("x=(1, 2), /", json!({"description": "Default: (1, 2)."}));
    check(
        "x: Material = Material.OAK",
        json!({"type": "string", "enum": ["steel", "oak"], "default": "oak"}),
    );
}

#[test]
fn classes_become_schemas() {
    check(
        "x: Level",
        json!({"type": "integer", "enum": [1, 5, 6], "description": "1 = LOW, 5 = HIGH, 6 = TOP"}),
    );
    check("x: Planet", json!({"type": "string", "enum": ["EARTH"]}));
    check(
        "x: Beam",
        json!({
            "type": "object", "description": "A beam.", "required": ["name"], "additionalProperties": false,
            "properties": {
                "name": {"type": "string"},
                "span": {"type": "number", "default": 1.5, "description": "Between supports."},
                "loads": {"type": "array", "items": {"type": "number"}},
            },
        }),
    );
    check(
        "x: Options",
        json!({
            "type": "object", "required": ["steps"], "additionalProperties": false,
            "properties": {
                "steps": {"type": "integer"},
                "label": {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "Shown on top."},
            },
        }),
    );
    check(
        "x: Order",
        json!({
            "type": "object", "required": ["n"],
            "properties": {"n": {"type": "integer", "exclusiveMinimum": 0, "description": "How many."}},
        }),
    );
    check(
        "x: Tree",
        json!({
            "type": "object", "required": ["children"], "additionalProperties": false,
            "properties": {
                "children": {"type": "array", "items": {"type": "object", "description": "Another Tree."}},
            },
        }),
    );
}

#[test]
fn types_that_multiply_or_loop_give_a_small_schema() {
    let classes =
        (1..60).map(|n| format!("class T{n}(TypedDict):\n a: T{m}\n b: T{m}\n", m = n - 1));
    let values = (1..60).map(|n| format!("V{n} = [V{m}, V{m}, V{m}, V{m}]\n", m = n - 1));
    let source = classes.chain(values).collect::<String>()
        + "A = B\nB = A\nC = list[C] | dict[str, C]\nclass D(D, D): pass\n"
        + "def f(t: T59, a: A, c: C, d: D, v=V59): pass";
    let schema = Value::from(only(read_source(&source, ALONE)).input_schema.parse()).to_string();
    assert!(schema.len() < 200_000, "{}", schema.len());
}

#[test]
fn parameters_are_passed_as_python_needs() {
    let signature = |list: &str| {
        let declaration = only(read_source(&format!("def f({list}): pass"), ALONE));
        let (signature, schema) = (declaration.signature, declaration.input_schema.parse());
        let named: Vec<_> =
            signature.named.iter().map(|name| [&name.property, &name.keyword]).collect();
        assert_eq!(schema["additionalProperties"], signature.takes_any_name);
        json!([
            signature.positional,
            signature.rest,
            named,
            signature.takes_any_name,
            schema.get("required")
        ])
    };
    assert_eq!(signature(""), json!([[], null, [], false, null]));
    assert_eq!(
        signature("a, /, b=1, *, c"),
        json!([["a"], null, [["b", "b"], ["c", "c"]], false, ["a", "c"]])
    );
    assert_eq!(
        signature("a, *rest, b=1, **more"),
        json!([["a"], "rest", [["b", "b"]], true, ["a"]])
    );
    assert_eq!(
        signature("é=1, e=2, µ=3"),
        json!([[], null, [["e_2", "é"], ["e", "e"], ["arg3", "μ"]], false, null])
    );
}

#[test]
fn each_style_of_docstring_describes_the_parameters() {
    for (body, rest) in [
        (
            "Args:\n    span (float): Between\n        supports.\n    n (int, optional): Loads: how many.\n\nReturns:\n    span: Sag.",
            "Returns:\n    span: Sag.",
        ),
        (
            "Parameters:\nspan (float): Between supports.\nn (int): Loads: how many.\nReturns: Sag.",
            "Returns: Sag.",
        ),
        (
            "Parameters\n----------\nspan : float\n    Between\n    supports.\nn : int, optional\n    Loads: how many.\n\nReturns\n-------\nspan : float",
            "Returns\n-------\nspan : float",
        ),
        (
            ":param span: Between\n    supports.\n:type span: float\n:param int n: Loads: how many.\n:returns: Sag.",
            ":returns: Sag.",
        ),
        (
            "Args:\n    span (float): Between supports.\n    unit: For kwargs.\n    n (int): Loads: how many.",
            "Args:\n    unit: For kwargs.",
        ),
    ] {
        let body = body.replace('\n', "\n    ");
        let source = format!(
            "def f(span, n):\n    '''Sag of a beam. In mm.\n\n    category: Beams\n\n    {body}\n    '''"
        );
        let declaration = only(read_source(&source, ALONE));
        let kinds: Vec<_> =
            declaration.kinds.iter().map(|(_, kinds)| *kinds - Kind::Number).collect();
        assert_eq!(kinds, [Kind::Float, Kind::Integer], "{body}");
        assert_eq!(declaration.title, "Sag of a beam");
        assert_eq!(declaration.description, format!("Sag of a beam. In mm.\n\n{rest}"));
        assert_eq!(declaration.category.as_deref(), Some("Beams"));
        let expected = json!({
            "span": {"description": "Between supports."},
            "n": {"description": "Loads: how many."},
        });
        assert_eq!(declaration.input_schema.parse()["properties"], expected, "{body}");
    }
}

#[test]
fn a_value_called_category_is_not_the_category() {
    for body in ["Returns:\n     category: Its class.", "category: Which one to look up."] {
        let source = format!("def f(category):\n '''Look.\n\n {body}\n '''");
        assert_eq!(only(read_source(&source, ALONE)).category, None, "{body}");
    }
}
