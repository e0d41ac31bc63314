//! Which results `find_code` gives and in what order, for whole issues, traces, names and other languages.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;

fn shop() -> Scratch {
    Scratch::with(&[
        (
            "shop/billing/invoice.py",
            "class Invoice:\n    def total(self):\n        return round(sum(self.lines), 2)\n\n    def send(self):\n        mail(self)\n",
        ),
        (
            "shop/billing/taxes.py",
            "def rate(country):\n    # 支付失败时自动重试\n    return RATES[country]\n",
        ),
        (
            "shop/web/views.py",
            "def checkout(request):\n    invoice = Invoice(request.lines)\n    return render(invoice.total())\n",
        ),
        (
            "shop/about.py",
            "def show_versions():\n    print('python', 'numpy', 'pandas', 'scipy', 'expected behavior', 'steps to reproduce')\n",
        ),
        (
            "tests/test_invoice.py",
            "def test_total():\n    assert Invoice([0.105]).total() == 0.11  # rounds the total\n",
        ),
    ])
}

fn found(repo: &Scratch, arguments: Value) -> String {
    let mut arguments = arguments;
    arguments["code"] = false.into();
    arguments["count"] = 2.into();
    repo.shown("find_code", arguments)
}

#[test]
fn the_template_and_the_versions_of_an_issue_bring_no_result() {
    let issue = "Invoice total rounds down\n\n<!-- Paste the output of show_versions -->\n### Steps to reproduce\n\
        Call `checkout` with half a cent.\n### Expected behavior\npython: 3.11.7\nnumpy: 1.26.4\npandas: 2.2.0\nscipy: None\n";
    assert_snapshot!(found(&shop(), json!({"query": issue})), @"
    shop/web/views.py
     1-3 checkout  3: return render(invoice.total())
    shop/billing/invoice.py
     2-3 Invoice.total  3: return round(sum(self.lines), 2)
    In no file: down, half, cent.
    ");
}

#[test]
fn a_trace_alone_gives_its_frames_in_order_and_names_the_foreign_ones() {
    let trace = "Traceback (most recent call last):\n  File \"/srv/shop/web/views.py\", line 3, in checkout\n    \
        return render(invoice.total())\n  File \"/srv/shop/billing/taxes.py\", line 3, in rate\n    return RATES[country]\n  \
        File \"/usr/lib/python3/collections.py\", line 9, in get\nKeyError: 'XK'";
    assert_snapshot!(found(&shop(), json!({"query": trace})), @"
    shop/billing/taxes.py
     1-3 rate  3: return RATES[country]
    shop/web/views.py
     1-3 checkout  3: return render(invoice.total())
    In no file: keyerror, key, error, xk, get. Frames in other code: collections.py.
    ");
}

#[test]
fn a_huge_issue_is_read_at_both_ends_and_says_so() {
    let log: String = (0..20_000)
        .map(|number| format!("tick{number}\n"))
        .collect();
    let issue = format!("Checkout hangs\n```\n{log}```\nIt is in shop/web/views.py, I think.");
    assert_snapshot!(found(&shop(), json!({"query": issue})), @"
    shop/web/views.py
     1-3 checkout
    shop/billing/invoice.py
     2-3 Invoice.total
    Only the first and last 32 KiB of the query were read. Ranked by the 40 chief words of 7042. In no file: hangs, tick0, tick1, tick2, tick3, tick4, tick5, tick6 and 27 more.
    ");
}

#[test]
fn an_issue_in_another_language_is_ranked_by_what_the_code_has_of_it() {
    let repo = shop();
    let chinese: String = ('一'..).take(300).collect();
    assert_snapshot!(found(&repo, json!({"query": format!("{chinese}\n调用 `Invoice.send` 时出错")})), @"
    shop/billing/invoice.py
     5-6 Invoice.send
     1-6 Invoice
    Ranked by the 64 chief words of 304. In no file: 一丁, 丁丂, 丂七, 七丄, 丄丅, 丅丆, 丆万, 万丈 and 54 more.
    ");
    assert_snapshot!(found(&repo, json!({"query": "Die Rechnung wird bei checkout falsch gerundet"})), @"
    shop/web/views.py
     1-3 checkout
    In no file: die, rechnung, wird, bei, falsch, gerundet.
    ");
    assert_snapshot!(found(&repo, json!({"query": "счёт округляется неверно"})), @"No file has these words. Try others, or grep_files for exact text. Words are not translated: give them in the language of the code. Files above 4 MiB are not ranked.");
}

#[test]
fn a_place_that_does_not_exist_is_named_and_the_others_are_searched() {
    let arguments = json!({"query": "total", "paths": ["shop/web", "shop/gone"]});
    assert_snapshot!(found(&shop(), arguments), @"
    shop/web/views.py
     1-3 checkout  3: return render(invoice.total())
    There is no shop/gone.
    ");
}

#[test]
fn a_name_gives_its_definition_whatever_package_is_put_before_it() {
    let repo = shop();
    for query in [
        "Invoice",
        "billing.Invoice",
        "shop::Invoice",
        r"Shop\Invoice",
    ] {
        let first = &repo.json("find_code", json!({"query": query}))["results"][0];
        assert_eq!(first["symbol"], "Invoice", "{query}");
    }
}

#[test]
fn of_equal_files_the_one_that_the_query_names_comes_first() {
    let same = "def load(key):\n    return cache[key]\n";
    let repo =
        Scratch::with(&["app/a/one.py", "app/b/two.py", "app/c/auth.py"].map(|path| (path, same)));
    for (query, path) in [
        ("load fails in two.py", "app/b/two.py"),
        ("load fails\nfrom app.b.two import *", "app/b/two.py"),
        ("load for authentication", "app/c/auth.py"),
    ] {
        let first = &repo.json("find_code", json!({"query": query}))["results"][0];
        assert_eq!(first["path"], path, "{query}");
    }
}

#[test]
fn the_text_of_an_error_finds_the_file_that_has_it_exactly() {
    let repo = Scratch::with(&[
        (
            "app/cipher.py",
            "def encode(fill):\n    raise ValueError('pad must be a single character')\n",
        ),
        (
            "app/character_table.py",
            "def single_character(pad):\n    return character(pad, single=True)\n",
        ),
    ]);
    let query = "ValueError: pad must be a single character";
    assert_eq!(
        repo.json("find_code", json!({"query": query}))["results"][0]["symbol"],
        "encode"
    );
}
