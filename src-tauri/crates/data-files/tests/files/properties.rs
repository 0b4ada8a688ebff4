use functray_base::{Class, Layout};
use proptest::{collection::vec, prelude::*, sample::Index};

use super::*;

fn arrays(layout: Layout) -> impl Strategy<Value = Array> {
    let dimensions = if layout == Layout::Matlab { 2..4 } else { 0..4 };
    let parts = (0..11usize, any::<bool>(), vec(0..4usize, dimensions), vec(any::<u8>(), 27 * 16));
    parts.prop_map(move |(class, complex, shape, mut bytes)| {
        let class = Class::from_repr(class).unwrap();
        if class == Class::Logical {
            bytes.iter_mut().for_each(|byte| *byte &= 1);
        }
        let complex = complex && matches!(class, Class::Double | Class::Single);
        Array::take(class, complex, shape, layout, &mut bytes.into()).unwrap()
    })
}

fn matlab_values() -> impl Strategy<Value = Value> {
    let leaf =
        prop_oneof![arrays(Layout::Matlab).prop_map(Value::from), ".{0,6}".prop_map(Value::Text)];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let fields = prop::collection::btree_map("[a-zé ]{1,5}", inner.clone(), 0..3);
        prop_oneof![
            vec(inner, 0..3).prop_map(Value::List),
            fields.prop_map(|fields| Value::Record(fields.into_iter().collect())),
        ]
    })
}

/// Texts that look like numbers, formulas or CSV itself.
const TRICKY_TEXT: &str = "[0-9.,;'\"=+ \t\n|é-]{1,5}|true|NA|NaN|sep=;|# a";

fn doubles(numbers: &[f64], shape: Vec<usize>) -> Value {
    let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    Array { class: Class::Double, complex: false, shape, layout: Layout::NumPy, bytes }.into()
}

fn double() -> impl Strategy<Value = f64> {
    prop_oneof![any::<f64>(), Just(f64::NAN), Just(f64::INFINITY), Just(1.234), Just(-0.0)]
}

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn npy_keeps_an_array(array in arrays(Layout::NumPy)) {
        let value = array.into();
        prop_assert_eq!(round_trip("npy", &value), value);
    }

    #[test]
    fn mat_keeps_a_value(value in matlab_values()) {
        let variables = Value::Record(vec![("x".into(), value)]);
        prop_assert_eq!(round_trip("mat", &variables), variables);
    }

    #[test]
    fn csv_keeps_a_matrix(rows in vec([double(), double()], 2..5)) {
        let matrix = doubles(rows.as_flattened(), vec![rows.len(), 2]);
        prop_assert_eq!(round_trip("csv", &matrix), matrix);
    }

    #[test]
    fn csv_keeps_a_table(
        name in TRICKY_TEXT,
        first in TRICKY_TEXT,
        rows in vec((double(), prop::option::of(TRICKY_TEXT)), 0..4),
        has_numbers: bool,
    ) {
        let (mut numbers, mut texts): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        numbers.push(0.5);
        texts.push(Some(first));
        let texts = texts.into_iter().map(|text| text.map_or(Value::Null, Value::Text));
        let mut columns = vec![(name, Value::List(texts.collect()))];
        if has_numbers {
            columns.push(("x".into(), doubles(&numbers, vec![numbers.len()])));
        }
        let table = Value::Table(columns);
        prop_assert_eq!(round_trip("csv", &table), table);
    }

    #[test]
    fn a_damaged_file_gives_a_bounded_value_or_a_refusal(
        file in prop::sample::select(&["v6.mat", "v7.mat", "mixed.mat", "fortran-big-endian.npy"][..]),
        changes in vec((any::<Index>(), any::<u8>()), 1..4),
        cut in prop::option::weighted(0.2, any::<Index>()),
    ) {
        let mut bytes = fixture(file);
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        match read_bytes(&file[file.len() - 3..], bytes, None) {
            Ok(value) => prop_assert!(value.to_string().len() < functray_data_files::VALUE_BYTES),
            Err(error) => prop_assert!(error.message.starts_with("Cannot read")),
        }
    }

    #[test]
    fn any_text_gives_an_even_table_or_a_refusal(text in "(sep=)?[01a.,,;\"'# \t\r\n\né\u{feff}-]{0,30}") {
        match read_bytes("csv", text, None) {
            Ok(ref table @ Value::Table(ref columns)) => {
                prop_assert!(columns.iter().all(|(_, column)| column.row_count() == table.row_count()));
            }
            Ok(value) => prop_assert!(array(value).element_count() > 0),
            Err(error) => prop_assert!(error.message.starts_with("Cannot read")),
        }
    }
}
