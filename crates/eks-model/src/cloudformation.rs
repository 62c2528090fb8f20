//! The CloudFormation template of a `NodeGroup`. Its text is compared byte for byte, its indentation too.

use crate::{scaling::Sizes, text::json};
use serde_json::Value;

/// The Auto Scaling group that the template describes.
#[derive(Clone, Debug)]
pub struct Group<'a> {
    /// The name of its launch configuration.
    pub launch_configuration: &'a str,
    /// Its sizes.
    pub sizes: Sizes,
    /// Its subnets.
    pub subnet_ids: &'a [String],
    /// Its tags, in order.
    pub tags: &'a [(String, String)],
    /// Whether its instances are spot instances, of which an update need keep none.
    pub spot: bool,
}

/// What YAML makes of text that is pasted without quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pasted {
    /// The same text.
    Intact,
    /// Another value, such as the text up to a comment.
    Altered,
    /// A template that CloudFormation refuses.
    Broken,
}

/// What becomes of `text` as a plain scalar.
pub fn pasted(text: &str) -> Pasted {
    let wrapped = |quote: char| text.len() > 1 && text.starts_with(quote) && text.ends_with(quote);
    let kept = text.split(" #").next().unwrap_or_default().trim_matches(' ');
    let indicator = |prefix: &str| kept == prefix || kept.starts_with(&format!("{prefix} "));
    if wrapped('"') || wrapped('\'') || text.starts_with("!Ref ") || text.starts_with("!Sub ") {
        Pasted::Altered
    } else if kept.is_empty()
        || kept.contains(": ")
        || kept.ends_with(':')
        || kept.starts_with(['*', '&', '!', '[', ']', '{', '}', ',', '|', '>', '%', '@', '`', '"', '\'', '#'])
        || ["-", "?"].into_iter().any(indicator)
        || ["null", "Null", "NULL", "~"].contains(&kept)
        || text.contains(char::is_control)
    {
        Pasted::Broken
    } else if kept != text || ["yes", "no", "on", "off"].iter().any(|word| word.eq_ignore_ascii_case(text)) {
        Pasted::Altered
    } else {
        Pasted::Intact
    }
}

/// The template. Text that would break it is always quoted; text that YAML would only alter is quoted with `exact`.
pub fn template(group: &Group<'_>, exact: bool) -> String {
    let scalar = |text: &str| match pasted(text) {
        Pasted::Intact => text.to_owned(),
        Pasted::Altered if !exact => text.to_owned(),
        _ => json::compact(&text.into()),
    };
    let Sizes { min, desired, max } = group.sizes;
    let mut lines = vec![
        (16, "AWSTemplateFormatVersion: '2010-09-09'".to_owned()),
        (16, "Outputs:".to_owned()),
        (20, "NodeGroup:".to_owned()),
        (24, "Value: !Ref NodeGroup".to_owned()),
        (16, "Resources:".to_owned()),
        (20, "NodeGroup:".to_owned()),
        (24, "Type: AWS::AutoScaling::AutoScalingGroup".to_owned()),
        (24, "Properties:".to_owned()),
        (26, format!("DesiredCapacity: {desired}")),
        (26, format!("LaunchConfigurationName: {}", scalar(group.launch_configuration))),
        (26, format!("MinSize: {min}")),
        (26, format!("MaxSize: {max}")),
        (26, format!("VPCZoneIdentifier: {}", json::compact(&Value::from(group.subnet_ids)))),
        (26, "Tags:".to_owned()),
        (26, String::new()),
    ];
    for (key, value) in group.tags {
        lines.push((26, format!("- Key: {}", scalar(key))));
        lines.push((28, format!("Value: {}", scalar(value))));
        lines.push((28, "PropagateAtLaunch: 'true'".to_owned()));
    }
    lines.extend([
        (24, "UpdatePolicy:".to_owned()),
        (26, "AutoScalingRollingUpdate:".to_owned()),
        (28, format!("MinInstancesInService: '{}'", u8::from(!group.spot))),
        (28, "MaxBatchSize: '1'".to_owned()),
        (16, String::new()),
    ]);
    lines.iter().map(|(indent, line)| format!("\n{:indent$}{line}", "")).collect()
}

#[test]
fn tells_what_yaml_makes_of_pasted_text() {
    let check = |expected, texts: &[&str]| texts.iter().for_each(|text| assert_eq!(pasted(text), expected, "{text:?}"));
    check(Pasted::Intact, &["web", "true", "42", "a:b", "a#b", "k8s.io/role", "-x", "a*"]);
    check(Pasted::Altered, &["web #1", " web", "'web'", "\"a: b\"", "yes", "!Ref AWS::Region"]);
    check(Pasted::Broken, &["", "a: b", "owner: web #1", "*", "a:", "- a", "a\nb", "{a}", "#1", "null"]);
}
