//! What speaks for a file or a passage as the answer to a query. A score is the sum of each signal times its weight.
//!
//! A "share" is of the worth of all the query's terms, from 0 to 1. A "relative" signal is divided by its highest value
//! among the candidates, so that it means the same for three words as for a whole issue.
//!
//! To add a signal: add its field here, measure it, give it a weight of 0 in `weights.rs`, and run
//! `benches/fit_ranking.py`.

pub(super) struct Weights {
    /// For choosing the files to outline.
    pub promise: FileSignals,
    /// These two together rank the outlined files.
    pub file: FileSignals,
    pub outline: OutlineSignals,
    /// For ranking the passages of one file.
    pub passage: PassageSignals,
}

/// A struct of numbers, which serves both for the signals and for their weights.
macro_rules! signals {
    ($(#[$about:meta])* $group:ident { $($(#[$doc:meta])* $name:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Default)]
        pub(super) struct $group {
            $($(#[$doc])* pub $name: f64,)*
        }

        impl $group {
            pub const NAMES: &[&str] = &[$(stringify!($name),)*];

            pub fn values(&self) -> Vec<f32> {
                vec![$(self.$name as f32,)*]
            }

            pub fn score(&self, weights: &Self) -> f64 {
                0.0 $(+ self.$name * weights.$name)*
            }
        }
    };
}

signals! {
    /// What one pass over a file's text tells, with its path and its history.
    FileSignals {
        /// Relative BM25 that mostly asks which terms it has.
        words,
        /// Relative BM25 that mostly asks how dense they are.
        density,
        /// The relative worth of the terms that follow each other as in the query.
        phrases,
        /// The share in the file's name.
        name,
        /// The worth of the best term in its name, over that of the query's best.
        best_in_name,
        /// The same for the terms that its name only abbreviates or holds.
        best_akin_to_name,
        /// 1 if each word of its name is a term.
        whole_name,
        /// The share in the names of its folders.
        folders,
        /// The worth of the best term in those, over that of the query's best.
        best_in_folders,
        /// 1 if the query names it as a module.
        named_as_module,
        /// 1 if the query has its name, with the ending.
        named_as_file,
        /// The weight of the innermost frame of a stack trace in it.
        frame,
        /// The decimal logarithm of its bytes.
        size,
        /// How many folders deep it is.
        depth,
        /// 1 for a test, and less if the query asks for tests.
        test,
        /// The same for docs, examples and settings. 1.5 for what is generated or vendored.
        not_source,
        /// 1 in a folder such as `internal` or `compat`.
        internal,
        /// 1 for a file that declares what another defines, such as `pool.h` beside `pool.c`.
        declarations_only,
        /// How much the file was changed in the last few hundred commits.
        changed_lately,
        /// How much it was changed in the very last ones.
        changed_just_now,
        /// How much it was changed by commits whose subjects are like the query.
        changed_alike,
    }
}

signals! {
    /// What a file's passages tell of it. A name counts for less, the more definitions in the outlined files have it.
    OutlineSignals {
        /// The score of its best passage, less that of the best in any file.
        best_passage,
        /// The same for the soft maximum of its passages' scores, which grows with the number of good ones.
        all_passages,
        /// The highest `phrases` of its passages.
        best_phrases,
        /// BM25 of the names that it defines.
        names,
        /// How well the name of one of its types fits the query.
        type_name,
        /// Up to 1, if it defines an identifier of the query.
        defines,
        /// The same for those in the title.
        defines_in_title,
        /// The same for types.
        defines_type,
        /// The logarithm of how many it defines. A file that has them all is often one that everything uses.
        defines_many,
        /// 1 if it has five words of the title in a row, as they are written, and half of that for four.
        quotes,
    }
}

signals! {
    PassageSignals {
        /// Relative BM25.
        words,
        /// The same without comments and docstrings.
        code,
        /// The relative share in its best line.
        best_line,
        /// The relative share in its best few lines in a row, which a long function has no better chance at.
        best_window,
        /// The relative worth of the terms that follow each other as in the query.
        phrases,
        /// The decimal logarithm of how many lines have a term.
        matching_lines,
        /// The weight of the frame of a stack trace that it holds.
        frame,
        /// The relative share in the definition's own name.
        name,
        /// How much of that name is terms.
        name_coverage,
        /// Up to 1, if that name is an identifier of the query.
        name_spelt,
        /// The relative share in the names of what holds it.
        owner,
        /// 1 if the name of what holds it is an identifier of the query.
        owner_spelt,
        /// The decimal logarithm of its own lines, less any comment above its name, up to those of a long function.
        size,
        /// 1 for a function. The cases of the fit have only functions as answers, so it leaves this weight alone.
        function,
        /// 1 for a run of lines in a file that has definitions, such as its imports. The fit leaves it alone too.
        between_definitions,
    }
}
