//! Text files as editors and shells save them.

/// How a file's characters are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Utf8,
    Utf16Le,
    Utf16Be,
}

/// What it takes to write a file back as it was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    form: Form,
    marked: bool,
}

impl Encoding {
    /// Tells the encoding from the byte-order mark, or from the zero byte that UTF-16 gives an ASCII character.
    pub fn of(bytes: &[u8]) -> Self {
        let (form, marked) = match bytes {
            [0xEF, 0xBB, 0xBF, ..] => (Form::Utf8, true),
            [0xFF, 0xFE, ..] => (Form::Utf16Le, true),
            [0xFE, 0xFF, ..] => (Form::Utf16Be, true),
            [1..=255, 0, ..] => (Form::Utf16Le, false),
            [0, 1..=255, ..] => (Form::Utf16Be, false),
            _ => (Form::Utf8, false),
        };
        Self { form, marked }
    }

    /// The text without its byte-order mark. Bytes that are not valid become U+FFFD.
    pub fn decode(self, bytes: &[u8]) -> String {
        let wide = |unit: fn([u8; 2]) -> u16| {
            let units = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]));
            char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        };
        let mut text: String = match self.form {
            Form::Utf8 => String::from_utf8_lossy(bytes).into_owned(),
            Form::Utf16Le => wide(u16::from_le_bytes),
            Form::Utf16Be => wide(u16::from_be_bytes),
        };
        if self.marked {
            text.remove(0);
        }
        text
    }

    /// The inverse of [`Self::decode`] for valid text.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = if self.marked { format!("\u{feff}{text}") } else { text.to_owned() };
        match self.form {
            Form::Utf8 => text.into_bytes(),
            Form::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Form::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}
