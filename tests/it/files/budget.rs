//! The budget against the real tokenizer: never more than 10% over, never wasted, and nothing lost in paging.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::{content, folder_with, pages_within};
use crate::support::tokens;

/// `count` characters drawn from `alphabet`, the same on every run.
fn drawn(alphabet: impl IntoIterator<Item = char>, count: usize) -> String {
    let alphabet: Vec<_> = alphabet.into_iter().collect();
    let states = std::iter::successors(Some(7_u64), |state| {
        Some(
            state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1),
        )
    });
    states
        .take(count)
        .map(|state| alphabet[(state >> 33) as usize % alphabet.len()])
        .collect()
}

fn in_lines(text: &str, width: usize) -> String {
    text.chars()
        .collect::<Vec<_>>()
        .chunks(width)
        .map(|row| row.iter().chain(&['\n']).collect::<String>())
        .collect()
}

#[track_caller]
fn check(name: &str, text: &str, least_percent: usize) {
    let scratch = folder_with("sample", text);
    for budget in [500, 2500] {
        let pages = pages_within(&scratch, "read_file", json!({"path": "sample"}), budget);
        assert!(pages.len() > 1, "{name} is too short to be cut");
        assert!(content(&pages) == text, "{name} is not rebuilt");
        for page in pages
            .iter()
            .filter(|page| page.next().is_some() && page.json()["end_line"] != 1000)
        {
            assert!(
                tokens(page.text()) * 100 >= budget * least_percent,
                "{name}: {} of {budget}",
                tokens(page.text())
            );
        }
    }
}

#[test]
fn code_fills_seventy_percent() {
    let rust = [
        include_str!("../../../src/tools/spec/arguments.rs"),
        include_str!("../../../src/git/command.rs"),
    ]
    .concat();
    check("rust", &rust, 70);
    check("python", &super::python(40), 70);
    check("crlf", &rust.replace('\n', "\r\n"), 70);
    check("minified", &rust.split_whitespace().collect::<String>(), 50);
}

#[test]
fn data_fills_half() {
    let base64 = || {
        ('a'..='z')
            .chain('A'..='Z')
            .chain('0'..='9')
            .chain(['+', '/'])
    };
    check("base64", &drawn(base64(), 8000), 50);
    check(
        "hashes",
        &in_lines(&drawn("0123456789abcdef".chars(), 8000), 64),
        50,
    );
    check("letters", &in_lines(&drawn('a'..='z', 8000), 70), 50);
    check("words", &drawn(('a'..='z').chain([' '; 5]), 8000), 50);
    check(
        "numbers",
        &in_lines(&drawn("0123456789012345.,- ".chars(), 8000), 90),
        50,
    );
    check(
        "punctuation",
        &drawn("!\"#$%&'()*+,-./:;<=>?@[\\]^_{|}~".chars(), 8000),
        50,
    );
    check(
        "diff",
        &(1..1000)
            .map(|number| format!("+row {number}\n"))
            .collect::<String>(),
        50,
    );
    check(
        "lock file",
        &include_str!("../../../Cargo.lock")[..12_000],
        50,
    );
}

#[test]
fn patterns_of_few_characters_fill_half() {
    for alphabet in [
        "-.",
        "=-",
        "*_",
        ".#",
        ".........#",
        "xo",
        "fl",
        ".*",
        "/\\",
        "-. ",
        ".-/",
        "█─",
    ] {
        check(
            alphabet,
            &in_lines(&drawn(alphabet.chars(), 20_000), 100),
            50,
        );
    }
    for unit in ["--..", "----.----+", "->", "fl", "#X"] {
        check(unit, &in_lines(&unit.repeat(20_000 / unit.len()), 100), 50);
    }
}

#[test]
fn scripts_fill_half() {
    for sentence in [
        "每个函数都应该只做一件事情，并且把它做好。\n",
        "このファイルは長すぎるので、最初のページだけを表示します。\n",
        "이 파일은 너무 길어서 첫 페이지만 보여 줍니다.\n",
        "यह फ़ाइल बहुत लंबी है, इसलिए केवल पहला पृष्ठ दिखाया गया है।\n",
        "இந்தக் கோப்பு மிக நீளமானது, எனவே முதல் பக்கம் மட்டும் காட்டப்படுகிறது.\n",
        "Этот файл слишком длинный, поэтому показана только первая страница.\n",
        "هذا الملف طويل جدا، لذلك تظهر الصفحة الأولى فقط.\n",
        "Tiedosto on liian pitkä, joten vain ensimmäinen sivu näytetään.\n",
    ] {
        check(sentence, &sentence.repeat(300), 50);
    }
    for range in [
        '一'..='鿿',
        '가'..='힣',
        'а'..='я',
        'Ꭰ'..='Ᏼ',
        '🌀'..='🛅',
        '𒀀'..='𒍮',
    ] {
        check(&format!("{range:?}"), &drawn(range, 5000), 50);
    }
}

#[test]
fn runs_fill_half() {
    for (unit, count) in [
        (" ", 330_000),
        ("\n", 45_000),
        ("\t", 45_000),
        ("\r\n", 12_000),
        ("x", 25_000),
        ("=", 170_000),
    ] {
        check(&format!("{unit:?}"), &unit.repeat(count), 50);
    }
}

#[test]
fn a_long_line_after_short_ones_is_cut_to_fill_the_page() {
    check(
        "uneven",
        &format!("short\n{}\n", "word ".repeat(420)).repeat(8),
        50,
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 60, ..ProptestConfig::default() })]

    #[test]
    fn following_next_rebuilds_any_text(
        text in "([a-c é語😀`\r]{0,9}\n|\n|def f\\(\\): pass\n|[x1 語\r]{300,900}){0,25}",
        budget in 170_usize..500,
        cap in 1_usize..30,
    ) {
        let mut scratch = folder_with("a.py", &text);
        scratch.options.max_read_lines = cap;
        let pages = pages_within(&scratch, "read_file", json!({"path": "a.py"}), budget);
        prop_assert_eq!(content(&pages), text);
        for page in &pages {
            prop_assert!(page.text().contains(page.json()["content"].as_str().unwrap()));
        }
    }
}
