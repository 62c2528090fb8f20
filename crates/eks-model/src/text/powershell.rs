//! Strings of PowerShell.

/// A single-quoted string that stands for exactly `text`.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from("'");
    for c in text.chars() {
        // PowerShell also ends a string at a typographic single quote.
        if matches!(c, '\'' | '\u{2018}'..='\u{201b}') {
            quoted.push(c);
        }
        quoted.push(c);
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    #[test]
    fn doubles_every_kind_of_single_quote() {
        for (text, expected) in
            [("", "''"), ("$env:A `n \"b\"", "'$env:A `n \"b\"'"), ("it's", "'it''s'"), ("‘a’‚‛", "'‘‘a’’‚‚‛‛'")]
        {
            assert_eq!(super::quote(text), expected);
        }
    }
}
