use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::{Class::*, *};

fn pack(items: Json, class: Option<Class>, layout: Layout) -> Result<Option<Array>, String> {
    Array::pack(&items.into(), class, layout)
}

#[test]
fn each_layout_has_its_order() {
    for (layout, bytes) in
        [(Layout::Matlab, [1, 4, 2, 5, 3, 6]), (Layout::NumPy, [1, 2, 3, 4, 5, 6])]
    {
        let array = pack(json!([[1, 2, 3], [4, 5, 6]]), Some(Uint8), layout).unwrap().unwrap();
        assert_eq!((&array.shape[..], &array.bytes[..]), (&[2, 3][..], &bytes[..]));
    }
}

#[test]
fn a_class_takes_its_whole_range_and_nothing_else() {
    for (class, fitting, others) in [
        (Int8, json!([-128, 127]), json!([-129, 128, 0.5])),
        (Uint16, json!([0, 65535]), json!([-1, 65536])),
        (Int64, json!([i64::MIN, i64::MAX]), json!([u64::MAX, 1e17])),
        (Uint64, json!([0, u64::MAX]), json!([-1])),
        (Logical, json!([true, false]), json!([2, 0.5])),
        (Single, json!([0.5, -2.25]), json!([1e39])),
        (Double, json!([0.1, 1u64 << 53]), json!([(1u64 << 53) + 1, u64::MAX])),
    ] {
        let array = pack(fitting.clone(), Some(class), Layout::Matlab).unwrap().unwrap();
        assert_eq!(json!(array), fitting);
        for other in others.as_array().unwrap() {
            assert!(pack(json!([other]), Some(class), Layout::Matlab).is_err(), "{other} {class}");
        }
    }
}

#[test]
fn only_even_lists_of_one_kind_are_arrays() {
    for items in [json!([[1, 2], [3]]), json!([1, [2]]), json!([1, true]), json!([1, "2"])] {
        assert_eq!(pack(items, None, Layout::Matlab), Ok(None));
    }
}

#[test]
fn numbers_that_json_lacks_have_spellings() {
    let items = [f64::NAN, f64::NEG_INFINITY, -0.0, 2.0].map(Value::Float);
    let array = |items, layout| Array::pack(&Value::List(items), None, layout).unwrap().unwrap();
    let spelled = |items, layout| Value::from(array(items, layout)).to_string();
    assert_eq!(spelled(items.to_vec(), Layout::Matlab), r#"["NaN","-Inf",-0.0,2]"#);
    assert_eq!(spelled(items.to_vec(), Layout::NumPy), r#"["NaN","-Inf",-0.0,2.0]"#);
    assert_eq!(
        spelled(vec![Value::Complex(1.0, 0.5), Value::Integer(3)], Layout::Matlab),
        r#"[{"re":1,"im":0.5},{"re":3,"im":0}]"#
    );
}

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn an_array_keeps_its_nesting_and_bits(
        pages in prop::collection::vec(prop::array::uniform2(prop::array::uniform3(prop::num::f64::NORMAL)), 1..4),
        layout in prop::sample::select(&[Layout::Matlab, Layout::NumPy][..]),
    ) {
        let array = pack(json!(pages), None, layout).unwrap().unwrap();
        let back: Vec<[[f64; 3]; 2]> = serde_json::from_value(json!(array)).unwrap();
        prop_assert_eq!(back, pages);
    }
}
