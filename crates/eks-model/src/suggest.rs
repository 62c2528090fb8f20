//! Finds the word that a misspelt one was meant to be.

/// The candidate closest to `word`, if any is close enough to be a likely typo. The first of equals wins.
///
/// Letter case and separators count for nothing, and about one edit in three letters is forgiven.
pub fn nearest<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let wanted = skeleton(word);
    let length = wanted.chars().count();
    let budget = (length / 3).max(1);
    candidates
        .into_iter()
        .filter_map(|candidate| {
            let other = skeleton(candidate.as_ref());
            // The distance is quadratic, so lengths rule out an overlong word first.
            let plausible = length.abs_diff(other.chars().count()) <= budget;
            let distance = plausible.then(|| strsim::osa_distance(&wanted, &other))?;
            (distance <= budget && distance < length).then_some((distance, candidate))
        })
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

fn skeleton(word: &str) -> String {
    word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_close_words() {
        let names = ["API", "API_AND_CONFIG_MAP", "CONFIG_MAP", "audit", "nodeUserData"];
        for (word, expected) in [
            ("API_AND_CONFIGMAP", Some("API_AND_CONFIG_MAP")),
            ("configMap", Some("CONFIG_MAP")),
            ("audits", Some("audit")),
            ("aduit", Some("audit")),
            ("nodeUserDta", Some("nodeUserData")),
            ("node_user_data", Some("nodeUserData")),
            ("dashboard", None),
            ("", None),
        ] {
            assert_eq!(nearest(word, names), expected, "{word}");
        }
    }
}
