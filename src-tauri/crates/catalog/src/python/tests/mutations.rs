//! Random edits to a file that uses every feature.

use std::sync::Arc;

use proptest::{prelude::*, sample::Index};

use super::{files::SCRIPT, signatures::TYPES, *};
use crate::{context::Context, python::read_in};

const FUNCTIONS: &str = r#"
__all__ = ["sag", *["plot"], "Rig"] + [n for n in dir() if not n.startswith("_")]
class _Base(Beam, metaclass=ABCMeta):
    def __init__(self, a, *b): self.a, self.b = a, b
    @classmethod
    def of(cls, n=1): pass
class Rig(_Base, Generic[T]):
    def run(self, /, é): pass
    go = run
def sag(beam: Beam, tree: "Tree | None" = None, /, *loads: Metres, é: Level = Level.LOW, **k: Order):
    """Sag. Category: x

    Args:
        beam (dict): A \N{EM DASH} \x41 \101 "beam".
    :param int é: {'a', 'b'}
    """
    return f"{beam!r:>{10}}"  # done
async def plot(options: Options, n=-1_0, s: Annotated[str, Field(pattern="a+", max_length=3)] = 'é'):
    '''Parameters
    ----------
    n : {'a', 'b'}, optional
    '''
"#;

const PIECES: [&str; 32] = [
    "", "\n", "\n    ", "\t", "\r", "\\", "\"", "'''", "f'{", "(", ")", "[", "]", "{", "}", ":",
    ",", "*", "=", "|", ".", "#", "é", "\u{3000}", "\0", "-", "None", "Beam", "Tree", "1e999",
    "def ", "@",
];

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn any_edit_gives_valid_schemas_or_a_line(
        edits in prop::collection::vec((any::<Index>(), 0..6_usize, prop::sample::select(&PIECES[..])), 0..4),
        serve in prop::sample::select(&[ALONE, IN_FOLDER, Serve::Marked][..]),
    ) {
        let rest = if serve == Serve::Marked { SCRIPT } else { FUNCTIONS };
        let mut letters: Vec<char> = TYPES.chars().chain(rest.chars()).collect();
        for (place, length, piece) in &edits {
            let start = place.index(letters.len());
            letters.splice(start..letters.len().min(start + length), piece.chars());
        }
        let context = Arc::new(Context { classes: true, ..Context::default() });
        let file = Path::new("/no such folder/beams.py");
        let reading = read_in(file, &String::from_iter(letters), serve, &context);
        prop_assert!(!edits.is_empty() || !reading.declarations.is_empty());
        prop_assert!(!reading.broken || reading.problems[0].line.is_some());
        for declaration in reading.declarations {
            let schema = declaration.input_schema.parse().into();
            prop_assert!(jsonschema::validator_for(&schema).is_ok(), "{schema}");
        }
    }
}
