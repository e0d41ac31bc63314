//! Finding definitions by name and by line.

use super::{outline, sample, sources};

#[test]
fn symbols_are_found_as_callers_write_them() {
    let cases: &[(&str, &str, &[usize])] = &[
        ("py", "total", &[22]),
        ("py", "Order.total", &[22]),
        ("py", "Order::total", &[22]),
        ("py", "def total()", &[22]),
        ("py", "total.inner", &[23]),
        ("py", "Other.total", &[]),
        ("py", "otal", &[]),
        ("py", "", &[]),
        ("rs", "Point", &[6]),
        ("rs", "impl Point", &[10]),
        ("rs", "impl fmt::Display for shapes::Point", &[25]),
        ("rs", "Point::new", &[16]),
        ("rs", "Point<T>::new", &[16]),
        ("go", "Server.Start", &[24]),
        ("go", "(*Server).Start", &[24]),
        ("go", "func (s *Server[T]) Start", &[24]),
        ("cpp", "Buffer::read", &[23]),
        ("cpp", "io::Buffer::operator()", &[11]),
        ("cpp", "TEST(Buffer, Grows)", &[40]),
        ("cpp", "Buffer.Grows", &[40]),
        ("c", "deflate", &[79]),
        ("java", "Order", &[6]),
        ("java", "Order.Order", &[12]),
        ("java", "isDone", &[22, 25]),
        ("jsx", "Cart", &[19]),
        ("jsx", "Cart.prototype.clear", &[25]),
        ("jsx", "is empty", &[42]),
        ("rb", "Shop::Order#paid?", &[12]),
        ("lua", "M:reset", &[9]),
        ("ex", "Cart", &[1]),
        ("ex", "Cart.add", &[9]),
        ("md", "From source", &[19]),
        ("md", "### From source", &[19]),
        ("md", "## usage", &[24]),
        ("md", "Guide > Usage", &[24]),
        ("json", "scripts.test:unit", &[6]),
        ("toml", "dependencies.serde", &[10]),
        ("toml", "[package]", &[3]),
        ("yaml", "jobs.lint", &[16]),
    ];
    for (extension, symbol, lines) in cases {
        let outline = outline(extension, sample(extension).0);
        let found: Vec<usize> = outline.find(symbol).iter().map(|each| each.line).collect();
        assert_eq!(found, *lines, "{symbol} in {extension}");
    }
}

#[test]
fn every_qualified_name_finds_its_definition() {
    for (extension, source) in sources() {
        let outline = outline(extension, source);
        for each in outline
            .definitions()
            .iter()
            .filter(|each| !matches!(each.kind, "extension" | "impl" | "test"))
        {
            assert!(
                outline.find(&outline.qualified_name(each)).contains(&each),
                "{each:?}"
            );
        }
    }
}

#[test]
fn the_enclosing_definition_is_the_last_whose_span_holds_the_line() {
    for (extension, source) in sources() {
        let outline = outline(extension, source);
        for line in 0..source.lines().count() + 2 {
            let expected = outline
                .definitions()
                .iter()
                .rfind(|each| (each.start_line..=each.end_line).contains(&line));
            assert_eq!(outline.enclosing(line), expected, "{extension}:{line}");
        }
    }
}

#[test]
fn a_languages_own_notation_finds_its_definition() {
    let php = "<?php\nnamespace App\\X;\nclass A {\n  function h() {}\n}\n";
    let cases: [(&str, &str, &str, &[usize]); 7] = [
        ("php", php, r"App\X\A::h", &[4]),
        ("php", php, r"\App\X\A", &[3]),
        ("php", php, r"App\Y\A", &[]),
        (
            "ex",
            "defmodule M do\n  def f(a), do: a\nend\n",
            "M.f/1",
            &[2],
        ),
        (
            "kt",
            "fun Int.shout() = 1\nfun String.shout() = 2\n",
            "String.shout",
            &[2],
        ),
        ("kt", "fun <T> List<T>.second() = 1\n", "List.second", &[1]),
        ("css", "a {\n}\na:hover, .b > c {\n}\n", "a:hover", &[3]),
    ];
    for (extension, text, symbol, lines) in cases {
        let found: Vec<usize> = outline(extension, text)
            .find(symbol)
            .iter()
            .map(|each| each.line)
            .collect();
        assert_eq!(found, lines, "{symbol} in {extension}");
    }
}

#[test]
fn constructs_that_grammars_misread_keep_their_definitions() {
    for (extension, source, expected) in [
        (
            "sh",
            "f() {\n  x=\"${x:+$x;}a\"\n}\ng() { :; }\n",
            &["f 1-3", "g 4-4"][..],
        ),
        (
            "sh",
            "f() {\n  cat <<A 3<<-'B' | wc\na\nA\n}\n\tB\n}\ng() { :; }\n",
            &["f 1-7", "g 8-8"],
        ),
        (
            "kt",
            "fun suspend() {\n}\nsuspend fun b() {}\n",
            &["suspend 1-2", "b 3-3"],
        ),
        (
            "sql",
            "CREATE PROCEDURE a AS\nBEGIN\n  log($$plsql_unit);\n  x := $$debug;\nEND;\n/\nCREATE TABLE c (a INT);\n",
            &["a 1-5", "c 7-7"],
        ),
        (
            "js",
            "A.prototype.a = A.prototype.b = function () {\n}\nx = y = 1\n",
            &["A.a 1-2", "A.b 1-2"],
        ),
        (
            "rb",
            "def sql = run(<<~SQL)\n  select 1\nSQL\nBITS = 1<<N\n",
            &["sql 1-3", "BITS 4-4"],
        ),
        (
            "rs",
            "impl<M: Matcher> Matcher for &M {\n    fn a() {}\n}\nimpl<T> Matcher for &Set<T> {}\n",
            &["Matcher for &M 1-3", "Matcher for &M::a 2-2", "Set 4-4"],
        ),
    ] {
        assert_eq!(super::spans(extension, source), expected, "{source}");
    }
}
