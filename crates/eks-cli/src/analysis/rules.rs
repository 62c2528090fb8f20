//! The findings that need a whole stack, which the plugin never sees.

use eks_model::finding::{Level, Rule};

pub static TRAFFIC_BLOCKED: Rule = Rule {
    code: "traffic-blocked",
    level: Level::Warning,
    summary: "Security groups block traffic between two parts of the cluster.",
    remedy: "Add a rule that lets it through.",
};

pub static NO_ADMINISTRATOR_LEFT: Rule = Rule {
    code: "no-administrator-left",
    level: Level::Error,
    summary: "The change removes the last administrator that the stack names.",
    remedy: "Name another administrator first, in `admins` or `accessEntries`.",
};

pub static NO_ADMINISTRATOR: Rule = Rule {
    code: "no-administrator",
    level: Level::Warning,
    summary: "The stack names no administrator, and the cluster's creator is not one.",
    remedy: "Name one in `admins` or `accessEntries`, unless another stack does.",
};

pub static NODES_STRANDED: Rule = Rule {
    code: "nodes-stranded",
    level: Level::Error,
    summary: "The change takes away the right of running nodes to join the cluster.",
    remedy: "Keep the role in `aws-auth`, or first give it an access entry of type EC2_LINUX or EC2_WINDOWS.",
};

pub static ACCESS_LOST: Rule = Rule {
    code: "access-lost",
    level: Level::Warning,
    summary: "A principal loses rights.",
    remedy: "Unless that is intended, give it an access entry with the same rights first.",
};

pub static PARTIAL_PREVIEW: Rule = Rule {
    code: "partial-preview",
    level: Level::Warning,
    summary: "Without them, the inventory holds only what changes, and these cannot be judged: reachability, node \
              version skew, whether an administrator remains, whether nodes are stranded, and the fixes of the edition.",
    remedy: "Save the preview with `pulumi preview --json --show-sames`.",
};

pub static PREVIEW_FAILED: Rule = Rule {
    code: "preview-failed",
    level: Level::Error,
    summary: "Pulumi reported an error, so the preview lacks the steps after it and all deletions.",
    remedy: "Run `pulumi preview` to see the error. Its text is not shown here, because it can quote a secret.",
};

pub static ALL: [&Rule; 7] = [
    &TRAFFIC_BLOCKED,
    &NO_ADMINISTRATOR_LEFT,
    &NO_ADMINISTRATOR,
    &NODES_STRANDED,
    &ACCESS_LOST,
    &PARTIAL_PREVIEW,
    &PREVIEW_FAILED,
];

#[test]
fn each_is_documented_and_has_a_code_of_its_own() {
    let page = include_str!("../../../../docs/explain.md");
    for rule in ALL {
        assert!(page.contains(&format!("| `{}` | {} |", rule.code, rule.level)), "{}", rule.code);
        assert_eq!(eks_model::rules::find(rule.code), None);
    }
}
