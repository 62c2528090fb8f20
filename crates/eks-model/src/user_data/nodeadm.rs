//! Amazon Linux 2023: `NodeConfig` documents and scripts as MIME parts.

use super::{
    Cluster, Launcher, Settings, kubelet,
    mime::{self, Part},
    signal_command,
};
use crate::{
    edition::{Fix, Fixes},
    text::yaml,
};
use serde_json::{Value, json};

pub(super) const BOUNDARY: &str = "BOUNDARY";

fn node_config(spec: Value) -> Part {
    let document = json!({"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig", "spec": spec});
    Part::new(Part::NODE_CONFIG, format!("---\n{}", yaml::dump(&document)))
}

pub(super) fn generate(cluster: &Cluster, launcher: &Launcher, settings: &Settings, fixes: Fixes) -> String {
    let mut parts = vec![node_config(json!({"cluster": {
        "name": cluster.name,
        "apiServerEndpoint": cluster.endpoint,
        "certificateAuthority": cluster.certificate,
        "cidr": cluster.service_range,
    }}))];
    let flags = kubelet::flags(settings, fixes);
    if !flags.is_empty() {
        parts.push(node_config(json!({"kubelet": {"flags": flags}})));
    }
    parts.extend(settings.nodeadm.iter().cloned());
    if !settings.script.is_empty() {
        parts.push(Part::new(mime::SCRIPT, settings.script.clone()));
    }
    if let Launcher::CloudFormation { stack, region } = launcher {
        parts.push(Part::new(mime::SCRIPT, format!("#!/bin/bash\n\n{}\n", signal_command(stack, region))));
    }
    mime::document(BOUNDARY, &parts, fixes.has(Fix::QuotedUserData)) + "\n"
}
