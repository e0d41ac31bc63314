//! Fits the table of the token estimate, and measures the estimate against the real tokenizer. Run it with `run.py`.
//!
//! `fit FOLDER TABLE` and `measure FOLDER` take a folder of samples named `KIND.WEIGHT.NAME`.

#[path = "../../src/reply/tokens.rs"]
mod tokens;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::{env, fs, process::ExitCode};

use tiktoken_rs::o200k_base_singleton;
use tokens::{BUCKETS, ONE, ROOT_BITS, TokenPart};

/// What is learned is scaled by this, so that a text with more rare words than usual stays within its budget.
const MARGIN: f64 = 1.7;

/// Other scripts need less: most of their cost is learned, where most of English is the count of its pieces.
const MARGIN_BEYOND_ASCII: f64 = 1.3;

/// The keys that each round of the fit may add: their rank, and how many.
const ROUNDS: [(usize, usize); 10] = [
    (4, 4500),
    (3, 3000),
    (2, 4000),
    (1, 4000),
    (0, 4000),
    (3, 2000),
    (2, 3000),
    (1, 4000),
    (0, 5000),
    (1, 3000),
];

/// The size of the excerpts that are measured: a small page.
const EXCERPT_BYTES: usize = 4000;

struct Sample {
    kind: String,
    weight: f64,
    name: String,
    text: String,
}

/// Weighted observations of how many tokens begin in a part.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    weight: f64,
    tokens: f64,
    beyond_ascii: bool,
}

impl Tally {
    fn add(&mut self, other: Self) {
        *self = Self {
            count: self.count + other.count,
            weight: self.weight + other.weight,
            tokens: self.tokens + other.tokens,
            beyond_ascii: other.beyond_ascii,
        };
    }

    fn mean(self) -> f64 {
        self.tokens / self.weight
    }
}

type Keys = [u64; TokenPart::KEYS];

fn main() -> ExitCode {
    let words: Vec<_> = env::args().skip(1).collect();
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["fit", folder, table] => {
            fs::write(table, fit(&observe(&samples(folder.as_ref())))).unwrap()
        }
        ["measure", folder] => return measure(&samples(folder.as_ref())),
        _ => panic!("usage: fit FOLDER TABLE | measure FOLDER"),
    }
    ExitCode::SUCCESS
}

fn samples(folder: &Path) -> Vec<Sample> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    let sample = |path: &std::path::PathBuf| {
        let name: Vec<_> = path
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .splitn(3, '.')
            .collect();
        let text = fs::read_to_string(path).unwrap();
        Sample {
            kind: name[0].into(),
            weight: name[1].parse().unwrap(),
            name: name[2].into(),
            text,
        }
    };
    paths.iter().map(sample).collect()
}

/// Each sample counts by its weight, whatever its size.
fn observe(samples: &[Sample]) -> Vec<(Keys, Tally)> {
    let mut seen: BTreeMap<Keys, Tally> = BTreeMap::new();
    for Sample { text, weight, .. } in samples {
        let tokens = o200k_base_singleton().encode_ordinary(text);
        let (mut begins, mut at) = (vec![false; text.len()], 0);
        for token in &tokens {
            begins[at] = true;
            at += o200k_base_singleton()
                .decode_bytes(&[*token])
                .unwrap()
                .len();
        }
        let weight = weight / tokens.len() as f64;
        tokens::split(text, |part| {
            let at = part.bytes.as_ptr().addr() - text.as_ptr().addr();
            let begun = begins[at..at + part.bytes.len()]
                .iter()
                .filter(|begins| **begins)
                .count();
            let tally = Tally {
                count: 1,
                weight,
                tokens: weight * begun as f64,
                beyond_ascii: !part.bytes.is_ascii(),
            };
            seen.entry(std::array::from_fn(|rank| part.key(rank)))
                .or_default()
                .add(tally);
        });
    }
    seen.into_iter().collect()
}

/// Adds the keys that mend the most error, a round at a time. A key's cost is the mean of the parts that come down to
/// it, so the short keys end up with the cost of unfamiliar text.
fn fit(observed: &[(Keys, Tally)]) -> Vec<u8> {
    let mut buckets = vec![Vec::<u64>::new(); BUCKETS];
    let mut means: HashMap<u64, Tally> = HashMap::new();
    for (rank, most) in ROUNDS {
        let mut errors: HashMap<u64, Tally> = HashMap::new();
        for (keys, tally) in observed
            .iter()
            .filter(|(keys, _)| !keys[..=rank].iter().any(|key| means.contains_key(key)))
        {
            let so_far = keys
                .iter()
                .find_map(|key| means.get(key))
                .map_or(4.0, |tally| tally.mean());
            errors.entry(keys[rank]).or_default().add(Tally {
                tokens: tally.tokens - so_far * tally.weight,
                ..*tally
            });
        }
        // A run that was seen a few times says little about the next text.
        let gain = |error: &Tally| {
            error.tokens * error.mean() * (error.count as f64 / (error.count as f64 + 8.0)).powi(2)
        };
        let mut candidates: Vec<_> = errors
            .iter()
            .map(|(key, error)| (gain(error), *key))
            .collect();
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        for (_, key) in candidates.into_iter().take(most) {
            let (bucket, tag) = tokens::place(key);
            if buckets[bucket].len() < 2
                && buckets[bucket]
                    .iter()
                    .all(|other| tokens::place(*other).1 != tag)
            {
                buckets[bucket].push(key);
                means.insert(key, Tally::default());
            }
        }
        means
            .values_mut()
            .for_each(|tally| *tally = Tally::default());
        for (keys, tally) in observed {
            keys.iter()
                .find(|key| means.contains_key(key))
                .and_then(|key| means.get_mut(key))
                .into_iter()
                .for_each(|mean| mean.add(*tally));
        }
        means.retain(|_, tally| tally.count > 0);
        buckets
            .iter_mut()
            .for_each(|bucket| bucket.retain(|key| means.contains_key(key)));
    }
    let entry = |key: &u64| {
        let (mean, margin) = (
            means[key].mean(),
            if means[key].beyond_ascii {
                MARGIN_BEYOND_ASCII
            } else {
                MARGIN
            },
        );
        // The margin is for what may vary: a character that always takes two tokens needs little.
        let cost = (mean * margin).min(mean + 0.3) * ONE as f64;
        tokens::place(*key).1 << ROOT_BITS | ((cost.sqrt() + 0.35) as u16).min((1 << ROOT_BITS) - 1)
    };
    buckets
        .iter()
        .flat_map(|bucket| [0, 1].map(|at| bucket.get(at).map_or(0, entry)))
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// Prints estimate / real for each kind of sample. Fails if any excerpt is outside what the budget promises.
fn measure(samples: &[Sample]) -> ExitCode {
    let mut kinds: BTreeMap<&str, Vec<(f64, &str)>> = BTreeMap::new();
    for sample in samples {
        let mut rest = sample.text.as_str();
        while rest.len() >= EXCERPT_BYTES {
            let excerpt;
            (excerpt, rest) = rest.split_at(rest.floor_char_boundary(EXCERPT_BYTES));
            let real = o200k_base_singleton().encode_ordinary(excerpt).len();
            kinds
                .entry(&sample.kind)
                .or_default()
                .push((tokens::estimate(excerpt) as f64 / real as f64, &sample.name));
        }
    }
    println!(
        "| Content | Excerpts | Lowest | Median | Highest | Outside |\n|---|--:|--:|--:|--:|--:|"
    );
    let mut missed = 0;
    for (kind, ratios) in &mut kinds {
        ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
        let allowed = 1.0 / 1.1..=if *kind == "code" { 1.0 / 0.7 } else { 2.0 };
        let outside: Vec<_> = ratios
            .iter()
            .filter(|(ratio, _)| !allowed.contains(ratio))
            .collect();
        let [lowest, median, highest] =
            [0, ratios.len() / 2, ratios.len() - 1].map(|at| ratios[at].0);
        println!(
            "| {kind} | {} | {lowest:.2} | {median:.2} | {highest:.2} | {} |",
            ratios.len(),
            outside.len()
        );
        outside
            .iter()
            .for_each(|(ratio, name)| eprintln!("{kind} {name}: {ratio:.2}"));
        missed += outside.len();
    }
    ExitCode::from(u8::from(missed > 0))
}
