//! Files as people save them, and files that are not text.

use encoding_rs::{Encoding, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use insta::assert_snapshot;
use morsel::ErrorKind;
use serde_json::json;

use super::{OUTLINE, column, folder_with};
use crate::support::Scratch;

fn script(comment: &str) -> String {
    format!("def first():\r\n    # {comment}\r\n    pass\r\n")
}

pub fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

/// The file reads, outlines and searches as `text` does, in the work tree and in a commit.
#[track_caller]
fn check(bytes: &[u8], text: &str, encoding: &str) {
    let scratch = Scratch::repo();
    scratch.write("a.py", bytes);
    scratch.commit("add");
    for revision in ["", "HEAD"] {
        let reply = scratch.json("read_file", json!({"path": "a.py", "revision": revision}));
        assert_eq!(
            (&reply["content"], &reply["encoding"]),
            (&json!(text), &json!(encoding))
        );
        assert_eq!(
            column(
                &scratch.json(OUTLINE, json!({"path": "a.py", "revision": revision}))["definitions"],
                "name"
            ),
            ["first"]
        );
    }
    let comment = text.lines().find(|line| line.starts_with("    #")).unwrap();
    let found = scratch.json("grep_files", json!({"pattern": comment, "literal": true}));
    assert_eq!(
        (&found["matches"][0]["text"], &found["matches"][0]["symbol"]),
        (&json!(comment), &json!("first"))
    );
}

#[test]
fn unicode_in_any_form() {
    let text = script("naïve 日本語 😀");
    let marked = format!("\u{feff}{text}");
    check(marked.as_bytes(), &text, "UTF-8 with BOM");
    for saved in [&marked, &text] {
        check(&utf16(saved, u16::to_le_bytes), &text, "UTF-16LE");
        check(&utf16(saved, u16::to_be_bytes), &text, "UTF-16BE");
    }
}

#[test]
fn legacy_code_pages_are_decoded_and_named() {
    let cases: [(&Encoding, &str); 4] = [
        (WINDOWS_1252, "déjà vu, “très” naïve – 5 €"),
        (SHIFT_JIS, "設定ファイルを読み込みます"),
        (GBK, "读取配置文件并返回结果"),
        (WINDOWS_1251, "Читает файл настроек и возвращает словарь."),
    ];
    for (encoding, comment) in cases {
        check(
            &encoding.encode(&script(comment)).0,
            &script(comment),
            encoding.name(),
        );
    }
}

#[test]
fn the_detector_is_not_overruled() {
    let cases = [
        (encoding_rs::WINDOWS_1250, "Chyba při čtení"),
        (encoding_rs::WINDOWS_1250, "Zażółć gęślą jaźń"),
        (encoding_rs::WINDOWS_1250, "Błąd odczytu pliku"),
        (
            encoding_rs::WINDOWS_1254,
            "Dosya okunamadı, işlem başarısız",
        ),
        (encoding_rs::EUC_JP, "日本語設定"),
        (encoding_rs::EUC_JP, "日本語のコメント"),
    ];
    for (encoding, comment) in cases {
        let text = script(comment);
        assert_eq!(
            folder_with("a", encoding.encode(&text).0).json("read_file", json!({"path": "a"}))["content"],
            text
        );
    }
}

#[test]
fn a_declared_encoding_settles_what_statistics_cannot() {
    let text = format!("# -*- coding: iso-8859-15 -*-\n{}", script("5 €"));
    check(
        &encoding_rs::ISO_8859_15.encode(&text).0,
        &text,
        "ISO-8859-15",
    );
}

#[test]
fn a_stray_byte_spoils_only_itself() {
    let bytes: Vec<_> = script("naïve ? 日本語")
        .bytes()
        .map(|byte| if byte == b'?' { 0xff } else { byte })
        .collect();
    check(
        &bytes,
        &script("naïve \u{fffd} 日本語"),
        "UTF-8 with invalid bytes",
    );
}

#[test]
fn the_type_comes_from_the_content() {
    let script = "#!/usr/bin/env python3\ndef main():\n    pass\n";
    for (path, text) in [
        ("x.mts", "let a = 1\n"),
        ("x.svg", "<svg/>\n"),
        ("x.png", "GIF89a is a format\n"),
        ("log", "\x1b[31mred\n"),
        ("run", script),
    ] {
        assert_eq!(
            folder_with(path, text).json("read_file", json!({"path": path}))["content"],
            text
        );
    }
    assert_eq!(
        folder_with("run", script).json(OUTLINE, json!({}))["files"][0]["language"],
        "python"
    );
}

#[test]
fn images_come_as_images_up_to_the_limit() {
    let heads: [(&[u8], &str); 4] = [
        (b"\x89PNG\r\n\x1a\n", "image/png"),
        (b"\xff\xd8\xff\xe0", "image/jpeg"),
        (b"GIF89a", "image/gif"),
        (b"RIFF\x01\0\0\0WEBP", "image/webp"),
    ];
    for (head, mime_type) in heads {
        let bytes = [head, &[0; 100_000]].concat();
        assert_eq!(
            folder_with("a.txt", &bytes)
                .call("read_file", json!({"path": "a.txt"}))
                .image(),
            Some((mime_type, &bytes[..]))
        );
    }
    let error = folder_with("a", [heads[0].0, &vec![0; 5 << 20]].concat())
        .error("read_file", json!({"path": "a"}));
    assert_snapshot!(error.text(), @"
    error (too_large): a is a PNG image of 5242888 bytes, past the limit of 5 MB for images.
    hint: Make a smaller copy, and read that.
    ");
}

#[test]
fn other_binaries_are_refused_with_their_type_and_size() {
    let scratch = folder_with("a.py", b"PK\x03\x04\0\0");
    for tool in ["read_file", OUTLINE] {
        let error = scratch.error(tool, json!({"path": "a.py"}));
        assert_eq!(
            (error.kind(), error.message()),
            (ErrorKind::Unsupported, "a.py is a ZIP archive of 6 bytes.")
        );
    }
    assert_eq!(
        scratch.json("grep_files", json!({"pattern": "PK"}))["total"],
        0
    );
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_without_waiting() {
    let scratch = folder_with("a.py", "def f(): pass\n");
    assert!(
        scratch
            .command("mkfifo")
            .arg("pipe.py")
            .status()
            .unwrap()
            .success()
    );
    for tool in ["read_file", OUTLINE, "grep_files"] {
        let error = scratch.error(tool, json!({"path": "pipe.py", "pattern": "f"}));
        assert!(error.kind() == ErrorKind::Unsupported && error.message().contains("named pipe"));
    }
    assert_eq!(
        scratch.json("grep_files", json!({"pattern": "f"}))["total"],
        1
    );
    assert_eq!(
        column(&scratch.json(OUTLINE, json!({}))["files"], "path"),
        ["a.py"]
    );
    assert_eq!(
        column(&scratch.json("list_files", json!({}))["entries"], "type"),
        ["file", "special"]
    );
}

#[test]
fn a_guess_is_named_and_the_caller_can_override_it() {
    let scratch = folder_with("a.txt", b"\xe4\xe0\n");
    let guessed = scratch.call("read_file", json!({"path": "a.txt"}));
    assert_eq!(guessed.json()["encoding_guessed"], true);
    assert_snapshot!(guessed.text(), @"
    a.txt, 1 line, windows-1252 (a guess; `encoding` overrides it)
    ```
    äà
    ```
    ");
    for (encoding, text) in [("windows-1251", "да\n"), ("latin1", "äà\n")] {
        let read = scratch.json("read_file", json!({"path": "a.txt", "encoding": encoding}));
        assert_eq!(
            (&read["content"], read.get("encoding_guessed")),
            (&json!(text), None)
        );
    }
    let unknown = scratch.error("read_file", json!({"path": "a.txt", "encoding": "runes"}));
    assert_eq!(unknown.kind().as_str(), "invalid_argument");
}

#[test]
fn a_comment_that_mentions_a_charset_declares_nothing() {
    let text = "// Отправляет заголовок с charset=iso-8859-1 для старых клиентов\nint main() {}\n";
    let read =
        folder_with("a.c", WINDOWS_1251.encode(text).0).json("read_file", json!({"path": "a.c"}));
    assert_eq!(
        (&read["content"], &read["encoding_guessed"]),
        (&json!(text), &json!(true))
    );
}
