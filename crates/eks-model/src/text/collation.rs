//! The order of JavaScript's `localeCompare`, which is Unicode's root collation.
//!
//! It is exact for ASCII and for the Latin-1 letters that are an ASCII letter with an accent. Other symbols come
//! before the digits and other letters after `z`, each by code point.

use std::cmp::Ordering;

/// ASCII white space and punctuation, ascending. The remaining control characters carry no weight.
const PUNCTUATION: &str = "\t\n\x0b\x0c\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// Accented letters beside their base letters, a row an accent, ascending.
const ACCENTS: [(&str, &str); 7] = [
    ("áéíóúý", "aeiouy"),
    ("àèìòù", "aeiou"),
    ("âêîôû", "aeiou"),
    ("å", "a"),
    ("äëïöüÿ", "aeiouy"),
    ("ãñõ", "ano"),
    ("ç", "c"),
];

/// What counts first about a character.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Base {
    Punctuation(usize),
    Symbol(char),
    Alphanumeric(char),
}

/// Compares base characters, then accents, then case with lower case first. Different texts can be equal.
pub(super) fn compare(a: &str, b: &str) -> Ordering {
    sort_key(a).cmp(&sort_key(b))
}

fn sort_key(text: &str) -> (Vec<Base>, Vec<usize>, Vec<bool>) {
    text.chars().filter_map(weights).collect()
}

fn weights(c: char) -> Option<(Base, usize, bool)> {
    if let Some(rank) = PUNCTUATION.find(c) {
        return Some((Base::Punctuation(rank), 0, false));
    }
    if c.is_control() {
        return None;
    }
    if !c.is_alphanumeric() {
        return Some((Base::Symbol(c), 0, false));
    }
    let lower = c.to_lowercase().next().unwrap_or(c);
    let accented = ACCENTS.iter().zip(1..).find_map(|((letters, bases), accent)| {
        letters.chars().zip(bases.chars()).find(|&(letter, _)| letter == lower).map(|(_, base)| (base, accent))
    });
    let (base, accent) = accented.unwrap_or((lower, 0));
    Some((Base::Alphanumeric(base), accent, c != lower))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_ascend() {
        let texts =
            ["", "_", "-", "€", "10", "9", "a", "A", "á", "a-b", "a.b", "a/b", "ab", "aB", "Ab", "äb", "b", "Z", "я"];
        for pair in texts.windows(2) {
            assert_eq!(compare(pair[0], pair[1]), Ordering::Less, "{pair:?}");
        }
    }

    #[test]
    fn control_characters_are_ignored() {
        assert_eq!(compare("a\u{1}b", "ab"), Ordering::Equal);
    }
}
