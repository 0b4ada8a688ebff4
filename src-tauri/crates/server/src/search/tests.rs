use proptest::prelude::*;
use serde_json::json;

use super::*;

/// Id and description.
const CATALOG: &[(&str, &str)] = &[
    ("dsp__filters.lowpass", "Attenuates frequencies above a cutoff"),
    ("dsp__filters.filter_bank", "Runs a filter, then a filter on each filtered band"),
    ("dsp__filters.filter", "Applies coefficients to a signal"),
    ("dsp__spectra.calcPowerSpectrum", "Welch estimate of a signal"),
    ("dsp__spectra.fft2", "Two-dimensional Fourier transform"),
    ("io__tables.readCSVFile", "Loads comma-separated measurements"),
    ("io__tables.merge", "Joins PDFs into one document"),
    ("lab__rig.Filter", "Swaps the optical element"),
    ("lab__rig.set_temp", "Heats the chamber"),
    ("lab__rig.is_in", "Membership test"),
    ("lab__optics.moire", "Détecte les franges de Fabry-Pérot"),
    ("lab__optics.lens", "Вычисляет фокусное расстояние"),
    ("mech__beam.deflection", "Bending of a cantilever under load"),
    ("jp__tools.heikin", "データの移動平均を計算する"),
    ("jp__tools.hizumi", "はりのひずみを計算する"),
    ("jp__tools.noise", "ローパスフィルターで雑音を除去します"),
    ("cn__tools.juzhen", "计算矩阵的特征值"),
    ("cn__tools.tianqi", "查询城市的天气预报"),
    ("kr__tools.ondo", "온도를 측정합니다"),
];

fn index(catalog: &[(&str, &str)]) -> Index {
    let schema = json!({"properties": {
        "youngs_modulus": {"description": "Stiffness in pascals"},
        "supports": {"items": {"properties": {"kind": {"anyOf": [{"enum": ["clamped"]}]}}}},
    }});
    let tags = ["experimental".to_owned()];
    Index::new(catalog.iter().map(|&(id, description)| {
        let name = id.rsplit('.').next().unwrap();
        let plain = Document {
            id,
            name,
            title: name,
            description,
            category: "general",
            tags: &[],
            input_schema: JsonObject::new(),
        };
        match name {
            "deflection" => Document {
                title: "Tip sag",
                category: "structures",
                tags: &tags,
                input_schema: schema.as_object().cloned().unwrap(),
                ..plain
            },
            _ => plain,
        }
    }))
}

/// Each query, and the name that must come first.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let index = index(CATALOG);
    for (query, expected) in cases {
        let first = index.search(query, 1).pop().map(|at| CATALOG[at].0);
        let name = first.and_then(|id| id.rsplit('.').next());
        assert_eq!(name.unwrap_or("nothing"), *expected, "for {query:?}");
    }
}

#[test]
fn an_exact_name_or_id_comes_first() {
    check(&[
        ("filter", "filter"),
        ("Filter", "Filter"),
        (" lab__rig.Filter\n", "Filter"),
        ("`FILTER_BANK`", "filter_bank"),
        ("is in", "is_in"),
    ]);
}

#[test]
fn every_field_is_searched() {
    let queries = "sag cantilever structures experimental beam modulus pascals clamped";
    check(&Vec::from_iter(queries.split(' ').map(|query| (query, "deflection"))));
}

#[test]
fn identifiers_are_words() {
    check(&[
        ("csv", "readCSVFile"),
        ("power_spectrum", "calcPowerSpectrum"),
        ("fft", "fft2"),
        ("pdf", "merge"),
        ("a low-pass please", "lowpass"),
        ("pass", "lowpass"),
    ]);
}

#[test]
fn word_forms_prefixes_and_abbreviations_match() {
    check(&[
        ("attenuating frequency", "lowpass"),
        ("measured", "readCSVFile"),
        ("spec", "calcPowerSpectrum"),
        ("cantil", "deflection"),
        ("temperature", "set_temp"),
    ]);
}

#[test]
fn synonyms_and_cognates_match() {
    check(&[("import", "readCSVFile"), ("combining", "merge"), ("spectral", "calcPowerSpectrum")]);
}

#[test]
fn near_twins_leave_room_for_the_rest_of_the_query() {
    let mut catalog = vec![("a", "heat oven door"); 5];
    catalog.push(("b", "paint wall door"));
    catalog.extend([("c", "other"); 200]);
    assert!(index(&catalog).search("heat the oven, then paint", 5).contains(&5));
}

#[test]
fn one_slip_anywhere_in_a_word_is_forgiven() {
    for (word, name) in
        [("fourier", "fft2"), ("cantilever", "deflection"), ("welch", "calcPowerSpectrum")]
    {
        for at in 0..word.len() {
            let (head, tail) = word.split_at(at);
            let mut swapped = word.as_bytes().to_vec();
            swapped.swap(at, at.saturating_sub(1));
            check(&[
                (&format!("{head}{}", &tail[1..]), name),
                (&format!("{head}x{}", &tail[1..]), name),
                (&format!("{head}x{tail}"), name),
                (str::from_utf8(&swapped).unwrap(), name),
            ]);
        }
    }
}

#[test]
fn other_languages_match() {
    check(&[
        ("移動平均", "heikin"),
        ("平均を求めたい", "heikin"),
        ("ひずみ", "hizumi"),
        ("フィルタ", "noise"),
        ("ﾛｰﾊﾟｽ", "noise"),
        ("ＣＳＶを読む", "readCSVFile"),
        ("特征值", "juzhen"),
        ("明天北京的天气怎么样", "tianqi"),
        ("온도", "ondo"),
        ("perot", "moire"),
        ("pe\u{301}rot", "moire"),
        ("ФОКУСНОЕ", "lens"),
        ("растояние", "lens"),
    ]);
}

#[test]
fn unrelated_queries_match_nothing() {
    for query in ["", " ?! ", "zebra", "the price of a zebra", "翻訳する", "股票的"] {
        check(&[(query, "nothing")]);
    }
}

#[test]
fn a_huge_query_is_read_from_its_start() {
    check(&[(&format!("fourier {} cantilever sag", "é".repeat(1 << 20)), "fft2")]);
}

proptest! {
    #![proptest_config(functray_testing::seeded())]

    #[test]
    fn any_text_gives_a_stable_ranking_led_by_the_named_function(
        catalog in prop::collection::btree_map("[a-cA-C_İßあ計1]{1,8}", "\\PC{0,40}", 0..12),
        query in "\\PC{0,20}[a-c ]{0,9}",
        limit in 0..12_usize,
    ) {
        let catalog = Vec::from_iter(catalog.iter().map(|(id, text)| (&**id, &**text)));
        let index = index(&catalog);
        let all = index.search(&query, usize::MAX);
        prop_assert_eq!(index.search(&query, limit), &all[..limit.min(all.len())]);
        for (position, (id, _)) in catalog.iter().enumerate() {
            prop_assert_eq!(index.search(id, 1), [position]);
        }
    }
}

#[test]
fn a_class_is_found_by_its_properties_and_a_method_by_either_name() {
    let object = json!({"properties": {"self": {"description": "Pass the handle of a Pump."}}});
    let members = [("Pump", "Moves water.\n\nProperties: flow_rate."), ("Pump.prime", "Fills it.")];
    let index = Index::new(members.into_iter().map(|(name, description)| Document {
        id: name,
        name,
        title: name,
        description,
        category: "general",
        tags: &[],
        input_schema: object.as_object().unwrap().clone(),
    }));
    assert_eq!(index.search("flow rate", 9), [0]);
    assert_eq!(index.search("pump", 9), [0, 1]);
    assert_eq!(index.search("Pump_prime", 9), [1, 0]);
    assert_eq!(index.search("prime", 9), [1]);
    assert_eq!(index.search("low pass", 9), [0; 0]);
}
