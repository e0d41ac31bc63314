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
    assert_snapshot!(described("a.csv", &format!("name,age\n{long_field}")), @"
    5000 rows, 2 columns: name (text), age (number)
    some quoted fields span lines, the first in row 11
    ");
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
    assert_snapshot!(described("a.csv", &format!("\"name, first\";age\n{with_decimal_commas}")), @r#"5000 rows, 2 columns: "name, first" (text), age (number)"#);
}

#[test]
fn a_notebook_s_error_is_shown_after_any_number_of_outputs() {
    let mut outputs = vec![json!({"output_type": "stream", "text": "step"}); 6];
    outputs.push(json!({"output_type": "error", "ename": "KeyError", "evalue": "'age'"}));
    let notebook = json!({"cells": [{"cell_type": "code", "source": "run()", "outputs": outputs}]});
    let folder = brief_folder(&[("a.ipynb", &notebook.to_string())]);
    assert_snapshot!(folder.shown("read_file", json!({"path": "a.ipynb"})), @"
    a.ipynb, a notebook of 1 cells
    # %% cell 1, code
    run()
    # out: step
    # out: step
    # out: step
    # out: step
    # out: step
    # out: [1 more output]
    # out: KeyError: 'age'
    Outputs are shortened. `start_line` or `pattern` gives the file's own JSON.
    ");
}

/// The errors in the shape of a log that has `lines` in its middle.
fn errors_among(lines: &str) -> String {
    let filler = "all is well\n".repeat(1500);
    let folder = brief_folder(&[("run.log", &format!("{filler}{lines}{filler}"))]);
    let shape = folder.shown("read_file", json!({"path": "run.log"}));
    shape.split("its first and last").next().unwrap().to_owned()
}

#[test]
fn errors_with_other_codes_are_other_errors() {
    let lines = "ERROR request 17 failed: HTTP 404\nERROR request 18 failed: HTTP 500\nERROR request 19 failed: HTTP 500\n\
        a.ts(1,2): error TS2322: bad\na.ts(3,4): error TS2345: bad\nFailed: ORA-00942\nFailed: ORA-01017\n";
    assert_snapshot!(errors_among(lines), @"
    run.log, 36196 bytes
    3007 lines
    (?i)error|fatal|panic|exception|fail matches 7 lines, from line 1501 to 1507
    6 distinct errors:
    1501:ERROR request 17 failed: HTTP 404
    1502:ERROR request 18 failed: HTTP 500 [2 lines like this]
    1504:a.ts(1,2): error TS2322: bad
    1505:a.ts(3,4): error TS2345: bad
    1506:Failed: ORA-00942
    1507:Failed: ORA-01017
    ");
}

#[test]
fn an_error_need_not_call_itself_one() {
    let lines = "Segmentation fault (core dumped)\na.c:(.text+0x1): undefined reference to foo\nnpm ERR! code E404\n\
        not ok 3 - adds\nnot ok 4 - later # TODO\nCRITICAL disk full\nsh: 1: tsc: not found\nentering the critical section\n";
    assert_snapshot!(errors_among(lines), @"
    run.log, 36207 bytes
    3008 lines
    6 distinct errors:
    1501:Segmentation fault (core dumped)
    1502:a.c:(.text+0x1): undefined reference to foo
    1503:npm ERR! code E404
    1504:not ok 3 - adds
    1506:CRITICAL disk full
    1507:sh: 1: tsc: not found
    ");
}

#[test]
fn an_error_is_found_after_a_progress_bar_and_far_into_a_line() {
    let bar: String = (0..900).map(|done| format!("progress {done}\r")).collect();
    let lines = format!("{bar}error: boom\r\n{}fatal: late\n", "word ".repeat(500));
    assert_snapshot!(errors_among(&lines), @"
    run.log, 50115 bytes
    3002 lines
    (?i)error|fatal|panic|exception|fail matches 2 lines, from line 1501 to 1502
    2 distinct errors:
    1501:error: boom
    1502:…d word word word word word word word word word word word word word fatal: late
    ");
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
    assert_snapshot!(folder.shown("read_file", json!({"path": "run.log"})), @r#"
    run.log, 11715 bytes
    327 lines
    (?i)error|fatal|panic|exception|fail matches 312 lines, from line 1 to 327
    3 distinct errors:
    56:KeyError: 50 [3 lines like this]
     at app/db.py:2: raise KeyError(key)
    57:10:50 ERROR timed out [3 lines like this]
     at web/pay.js:1: await charge()
    59:FATAL no key [3 times]
    its first and last lines:
    1:10:0 INFO GET /errors/0
    2:10:1 INFO GET /errors/1
    3:10:2 INFO GET /errors/2
    4:10:3 INFO GET /errors/3
    5:10:4 INFO GET /errors/4
    6:10:5 INFO GET /errors/5
    7:10:6 INFO GET /errors/6
    8:10:7 INFO GET /errors/7
    9:10:8 INFO GET /errors/8
    10:10:9 INFO GET /errors/9
    318:10:290 INFO GET /errors/290
    319:10:291 INFO GET /errors/291
    320:10:292 INFO GET /errors/292
    321:10:293 INFO GET /errors/293
    322:10:294 INFO GET /errors/294
    323:10:295 INFO GET /errors/295
    324:10:296 INFO GET /errors/296
    325:10:297 INFO GET /errors/297
    326:10:298 INFO GET /errors/298
    327:10:299 INFO GET /errors/299
    This is its shape. For a part, give `start_line` and `end_line`, or `pattern`.
    next: {"tool":"read_file","arguments":{"path":"run.log","start_line":1,"max_tokens":20000}}
    "#);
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
    assert_snapshot!(files.map(|(name, text)| described(name, &text)).join("\n"), @"
    404 lines, 1 package: a 1.0.0
    402 lines, 1 package: @s/b 2.1.0
    402 lines, 1 package: @s/c 3.0.0
    1203 lines, 3 of 3 keys shown
    1-1202 jobs
     2-1202 steps
    1203 name
    ");
}

#[test]
fn a_directive_is_not_folded_with_the_docs() {
    let source = "package d\n\n// Page is the page.\n// It is embedded.\n//\n//go:embed index.html\nvar Page string\n";
    let folder = brief_folder(&[("d.go", source)]);
    assert_snapshot!(folder.shown("read_file", json!({"path": "d.go", "docs": false})), @"
    d.go, 7 lines
    ```
    package d

    // Page is the page. … [3 lines of docs]
    //go:embed index.html
    var Page string
    ```
    ");
}
