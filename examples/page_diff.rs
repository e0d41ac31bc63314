//! Follows `next` through a revision's diff, and prints the pages joined.
//!
//! ```sh
//! cargo run --example page_diff --no-default-features -- HEAD
//! ```

use morsel::{Options, Toolbox};
use serde_json::json;

fn main() -> Result<(), morsel::Error> {
    let revision = std::env::args().nth(1).unwrap_or_else(|| "HEAD".into());
    let toolbox = Toolbox::new(Toolbox::find_root("."), Options::default())?;

    let mut page = toolbox.call(
        "git_diff_commit",
        json!({"revision": revision, "max_tokens": 2000}),
    )?;
    loop {
        print!("{}", page.json()["diff"].as_str().unwrap_or_default());
        let Some((tool, arguments)) = page.next() else {
            return Ok(());
        };
        page = toolbox.call(tool, arguments.clone())?;
    }
}
