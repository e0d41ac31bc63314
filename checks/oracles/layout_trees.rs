//! Prints a hash of each file's syntax tree by syn, or `error`. The paths come on standard input.

use std::hash::{DefaultHasher, Hasher};

fn main() {
    for path in std::io::stdin().lines() {
        let text = std::fs::read_to_string(path.unwrap()).unwrap();
        let Ok(file) = syn::parse_file(&text) else {
            println!("error");
            continue;
        };
        // syn keeps the comma that ends a list or a match arm. The tokens of a macro print in another way, and stay.
        let tree = format!("{file:?}")
            .replace(", Comma]", "]")
            .replace("comma: Some(Comma)", "comma: None");
        let mut hasher = DefaultHasher::new();
        hasher.write(tree.as_bytes());
        println!("{:x}", hasher.finish());
    }
}
