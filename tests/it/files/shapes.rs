//! The shapes of tables, logs, lock files and notebooks, as people really save them.

use insta::assert_snapshot;
use serde_json::json;

use super::brief_folder;

/// The lines of a file's shape that are not the file's own numbered lines.
fn described(name: &str, text: &str) -> String {
    let reply = brief_folder(&[(name, text)]).json("read_file", json!({"path": name}));
    let shape = reply["shape"]
        .as_str()
        .unwrap_or_else(|| panic!("{}", reply["info"]));
    let is_numbered = |line: &&str| {
        line.split_once(':')
            .is_some_and(|(start, _)| start.parse::<usize>().is_ok())
    };
    shape
        .lines()
        .filter(|line| !is_numbered(line))
        .collect::<Vec<_>>()
        .join("\n")
}

fn rows(delimiter: &str) -> String {
    (0..5000)
        .map(|row| format!("name {row}{delimiter}{row}\n"))
        .collect()
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    let stray = rows("\t").replace("name 10\t", "\"name 10\t");
    let closed_later = stray.replace("name 20\t", "name 20\"\t");
    for body in [stray, closed_later] {
        assert_eq!(
            described("a.tsv", &format!("name\tage\n{body}")),
            "5000 rows, 2 columns: name (text), age (number)"
        );
    }
    let long_field = rows(",").replace("name 10,", "\"name\n10\",");
    assert_snapshot!(described("a.csv", &format!("name,age\n{long_field}")), @"");
}

#[test]
fn the_header_is_found_under_a_title_and_whatever_its_delimiter() {
    for (above, delimiter) in [
        ("Staff list\n\n", ","),
        ("Staff list,\n,\n", ","),
        ("# exported on Monday, at noon\n", ","),
        ("Staff, by age\r\n", ";"),
        ("sep=;\n", ";"),
        ("#v2\n", "\t"),
    ] {
        let shape = described(
            "a.csv",
            &format!("{above}name{delimiter}age\n{}", rows(delimiter)),
        );
        assert_eq!(
            shape.lines().next(),
            Some("5000 rows, 2 columns: name (text), age (number)"),
            "{above:?}"
        );
    }
    let with_decimal_commas = rows(";").replace('\n', ",5\n");
    assert_snapshot!(described("a.csv", &format!("\"name, first\";age\n{with_decimal_commas}")), @"");
}

#[test]
fn a_notebook_s_error_is_shown_after_any_number_of_outputs() {
    let mut outputs = vec![json!({"output_type": "stream", "text": "step"}); 6];
    outputs.push(json!({"output_type": "error", "ename": "KeyError", "evalue": "'age'"}));
    let notebook = json!({"cells": [{"cell_type": "code", "source": "run()", "outputs": outputs}]});
    let folder = brief_folder(&[("a.ipynb", &notebook.to_string())]);
    assert_snapshot!(folder.shown("read_file", json!({"path": "a.ipynb"})), @"");
}

#[test]
fn a_log_gives_each_error_once_with_its_line_of_code() {
    let mut log = String::new();
    for second in 0..300 {
        log += &format!("10:{second} \x1b[32mINFO\x1b[0m GET /errors/{second}\n");
        if second % 100 == 50 {
            log += "Traceback (most recent call last):\n  File \"/srv/app/db.py\", line 2, in get\n    raise KeyError(key)\n";
            log += &format!(
                "  File \"/usr/lib/python3/site-packages/app/db.py\", line 1, in x\nKeyError: {second}\n"
            );
            log += &format!(
                "10:{second} \x1b[31mERROR\x1b[0m timed out\n    at pay (/srv/web/pay.js:1:5)\n"
            );
            log += "FATAL no key\n    at /srv/.env.js:1:1\n";
        }
    }
    let folder = brief_folder(&[
        ("run.log", &log),
        ("app/db.py", "def get(key):\n    raise KeyError(key)\n"),
        ("web/pay.js", "await charge()\n"),
        (".env.js", "hush\n"),
    ]);
    assert_snapshot!(folder.shown("read_file", json!({"path": "run.log"})), @"");
}

#[test]
fn lock_files_and_long_yaml_have_shapes() {
    let padding = "  checksum = \"0123456789abcdef\"\n".repeat(400);
    let cargo = format!("version = 4\n[[package]]\nname = \"a\"\nversion = \"1.0.0\"\n{padding}");
    let yarn = format!("\"@s/b@^2\", \"@s/b@^2.1\":\n  version \"2.1.0\"\n{padding}");
    let pnpm = format!("packages:\n  '@s/c@3.0.0':\n{padding}");
    let yaml = format!("jobs:\n  steps:\n{}name: all\n", "    - run\n".repeat(1200));
    let files = [
        ("Cargo.lock", cargo),
        ("yarn.lock", yarn),
        ("pnpm-lock.yaml", pnpm),
        ("a.yml", yaml),
    ];
    assert_snapshot!(files.map(|(name, text)| described(name, &text)).join("\n"), @"");
}
