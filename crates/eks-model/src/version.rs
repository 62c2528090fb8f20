//! Kubernetes versions, and how long EKS supports each.

use std::fmt;
use std::str::FromStr;

/// Text that is not a date.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a date has the form YYYY-MM-DD")]
pub struct InvalidDate;

/// A day in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    year: u16,
    month: u8,
    day: u8,
}

impl Date {
    /// The day that holds the moment `seconds` after the Unix epoch; at most the last day of 9999.
    pub fn from_unix_seconds(seconds: u64) -> Self {
        let mut days = seconds / 86_400;
        for year in 1970..=9999 {
            for month in 1..=12 {
                match days.checked_sub(days_in(year, month).into()) {
                    Some(rest) => days = rest,
                    None => return on(year, month, days as u8 + 1),
                }
            }
        }
        on(9999, 12, 31)
    }
}

const fn on(year: u16, month: u8, day: u8) -> Date {
    Date { year, month, day }
}

fn days_in(year: u16, month: u8) -> u8 {
    match month {
        2 => 28 + u8::from(year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

impl FromStr for Date {
    type Err = InvalidDate;

    fn from_str(text: &str) -> Result<Self, InvalidDate> {
        let mut parts = text.splitn(3, '-');
        let mut parse =
            || Some(on(parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?.parse().ok()?));
        let real =
            |date: &Date| (1..=12).contains(&date.month) && (1..=days_in(date.year, date.month)).contains(&date.day);
        parse().filter(|date| real(date) && date.to_string() == text).ok_or(InvalidDate)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

/// When the support of one version ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Release {
    /// The version.
    pub version: KubernetesVersion,
    /// The first day of extended support, which costs more.
    pub standard_ends: Date,
    /// The first day on which EKS creates no such cluster and may upgrade those that exist.
    pub extended_ends: Date,
}

const fn release(minor: u16, standard_ends: Date, extended_ends: Date) -> Release {
    Release { version: KubernetesVersion::new(minor), standard_ends, extended_ends }
}

/// The EKS release calendar, oldest first. Support for every older version has ended.
pub const RELEASES: [Release; 9] = [
    release(29, on(2025, 3, 23), on(2026, 3, 23)),
    release(30, on(2025, 7, 23), on(2026, 7, 23)),
    release(31, on(2025, 11, 26), on(2026, 11, 26)),
    release(32, on(2026, 3, 23), on(2027, 3, 23)),
    release(33, on(2026, 7, 29), on(2027, 7, 29)),
    release(34, on(2026, 12, 2), on(2027, 12, 2)),
    release(35, on(2027, 3, 27), on(2028, 3, 27)),
    release(36, on(2027, 8, 2), on(2028, 8, 2)),
    release(37, on(2027, 12, 1), on(2028, 12, 1)),
];

/// How EKS supports a version on some day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// At the ordinary price.
    Standard,
    /// At an extra charge.
    Extended,
    /// No longer.
    Ended,
    /// The version is newer than [`RELEASES`]. It may well exist.
    Newer,
}

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Standard => "standard support",
            Self::Extended => "extended support",
            Self::Ended => "no longer supported",
            Self::Newer => "newer than the built-in calendar",
        })
    }
}

/// Text that is not a Kubernetes version.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a Kubernetes version has the form 1.N, such as 1.35")]
pub struct InvalidVersion;

/// A Kubernetes minor version as EKS writes it: `1.35`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KubernetesVersion(u16);

impl KubernetesVersion {
    /// The newest version in [`RELEASES`].
    pub const NEWEST: Self = RELEASES[RELEASES.len() - 1].version;

    /// Version `1.minor`.
    pub const fn new(minor: u16) -> Self {
        Self(minor)
    }

    /// The version that was typed as a number. YAML reads `1.30` as 1.3, and EKS began at 1.10, so the zero comes back.
    pub fn from_number(number: f64) -> Result<Self, InvalidVersion> {
        let text = number.to_string();
        if text.len() == 3 { format!("{text}0") } else { text }.parse()
    }

    /// The number after the dot.
    pub const fn minor(self) -> u16 {
        self.0
    }

    /// This version's row of the calendar.
    pub fn release(self) -> Option<Release> {
        RELEASES.into_iter().find(|release| release.version == self)
    }

    /// How EKS supports this version `today`.
    pub fn support(self, today: Date) -> Support {
        match self.release() {
            Some(release) if today < release.standard_ends => Support::Standard,
            Some(release) if today < release.extended_ends => Support::Extended,
            None if self > Self::NEWEST => Support::Newer,
            _ => Support::Ended,
        }
    }
}

impl FromStr for KubernetesVersion {
    type Err = InvalidVersion;

    fn from_str(text: &str) -> Result<Self, InvalidVersion> {
        let version = text.strip_prefix("1.").and_then(|minor| minor.parse().ok()).map(Self);
        version.filter(|version| version.to_string() == text).ok_or(InvalidVersion)
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_dates() {
        for (seconds, text) in [
            (0, "1970-01-01"),
            (951_868_799, "2000-02-29"),
            (1_798_156_800, "2026-12-25"),
            (4_107_542_400, "2100-03-01"),
            (u64::MAX, "9999-12-31"),
        ] {
            assert_eq!(Ok(Date::from_unix_seconds(seconds)), text.parse(), "{text}");
        }
        for text in ["", "2026-13-01", "2026-02-29", "2026-1-1", "2026-01"] {
            assert_eq!(text.parse::<Date>(), Err(InvalidDate), "{text}");
        }
    }

    #[test]
    fn reads_versions() {
        for (text, minor) in
            [("1.35", Some(35)), ("1.100", Some(100)), ("v1.35", None), ("1.35.2", None), ("1.+5", None), ("2.0", None)]
        {
            assert_eq!(text.parse().ok(), minor.map(KubernetesVersion::new), "{text}");
        }
        for (number, minor) in
            [(1.3, Some(30)), (1.35, Some(35)), (1.4, Some(40)), (1.0, None), (135.0, None), (f64::NAN, None)]
        {
            assert_eq!(KubernetesVersion::from_number(number).ok(), minor.map(KubernetesVersion::new), "{number}");
        }
    }

    #[test]
    fn support_depends_on_the_day() {
        for (minor, day, expected) in [
            (34, "2026-12-01", Support::Standard),
            (34, "2026-12-02", Support::Extended),
            (34, "2027-12-02", Support::Ended),
            (21, "2026-12-25", Support::Ended),
            (99, "2026-12-25", Support::Newer),
        ] {
            assert_eq!(KubernetesVersion::new(minor).support(day.parse().unwrap()), expected, "1.{minor} on {day}");
        }
    }
}
