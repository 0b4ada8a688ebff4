//! What search knows of language before it has seen a catalog.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::lexicon::stem;

/// Words that shape a sentence and say nothing of its topic.
const FILLER: &str = "
    a about after all also am an and any anything are as at be because been before being both but
    by can could d did do does doing each for from had has have having he her here him his how i
    if im in into is it its just let ll m may me might more most much must my no not now of on
    only or other our ours own please re s shall she should so some something such t than that
    the their them then there these they this those through to too us ve very was we were what
    when where whether which while who whom why will with would you your
    hello hey hi kindly thank thanks
    する して した しま ます です から まで たい くだ ださ さい ませ せん この その これ
    的 了 是 请 我 你 吗";

/// Words that a request on any topic may hold. A small catalog cannot tell that they are common.
const VAGUE: &str = "
    able access actually additionally allow another around ask assist available based best better
    certain come comprehensive consider currently curious detail different easy effective ensure
    especially finally find first function get give go good great help idea include information
    interested keep kind know lastly like look lot make many need new next offer one option out
    over particular possible preferably provide really regarding related relevant request see
    several show specific suggest sure take tell thing think tool try type understand up use
    various want way well within without";

/// Each line holds words that people use for one another when they describe a function.
const SYNONYMS: &str = "
    calculate compute evaluate estimate
    get fetch retrieve obtain
    find search lookup locate
    create generate make build
    delete remove erase drop
    update modify edit change
    read load import open
    write save export store
    plot draw chart graph visualize
    show display print
    run execute
    start begin launch
    stop halt abort cancel
    check verify validate
    convert transform
    merge join combine concatenate
    sort order rank
    predict forecast
    average mean avg
    sum add total
    subtract minus difference
    multiply product
    maximum max largest highest peak
    minimum min smallest lowest
    derivative differentiate gradient
    deviation std
    fit regression
    fft fourier
    speed velocity
    image picture photo img
    folder directory dir
    text string
    message msg
    number count num
    settings configuration config
    price cost
    buy purchase shop";

pub fn is_filler(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLER.split_whitespace().collect());
    WORDS.contains(word)
}

pub fn is_vague(word: &str) -> bool {
    static STEMS: LazyLock<HashSet<String>> = LazyLock::new(|| stems(VAGUE).collect());
    STEMS.contains(&*stem(word))
}

/// The stems that can stand for `word_stem`.
pub fn synonyms(word_stem: &str) -> &'static [String] {
    static GROUPS: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
        let members = |line| stems(line).map(move |member| (member, stems(line).collect()));
        SYNONYMS.lines().flat_map(members).collect()
    });
    GROUPS.get(word_stem).map_or(&[], Vec::as_slice)
}

fn stems(words: &str) -> impl Iterator<Item = String> {
    words.split_whitespace().map(|word| stem(word).into_owned())
}
