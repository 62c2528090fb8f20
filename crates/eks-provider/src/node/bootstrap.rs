//! A group's user data: what goes into it, and whether its system can take that.

use super::{Paths, args::NodeArgs};
use crate::{
    facts::ClusterFacts,
    inputs::{Maybe, Text, filled, object, ordered},
    preflight::{Preflight, check, items, refusal},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use eks_model::{
    edition::{Fix, Fixes},
    finding::Finding,
    image::OperatingSystem,
    rules::{
        self, general,
        user_data::{Setting, check_setting},
    },
    text::shell,
    user_data::{self, Launcher, Part, Settings, Source, Taint},
};
use pulumi_component::{Output, apply};

/// The service ranges that EKS picks by itself, and that AL2 guesses right.
const DEFAULT_RANGES: [&str; 2] = ["10.100.0.0/16", "172.20.0.0/16"];

/// Where a group's user data comes from.
#[derive(Clone)]
pub enum Bootstrap {
    /// The user's own text.
    Verbatim(Text),
    Generated {
        os: Output<OperatingSystem>,
        settings: Output<Settings>,
        settings_path: String,
        fixes: Fixes,
    },
}

pub fn base64(text: &Text) -> Text {
    text.map(|text| STANDARD.encode(text))
}

fn unwritable(path: &str, error: &user_data::SettingsError) -> Finding {
    general::INVALID_INPUT
        .at(path, format!("The settings cannot be written as TOML: {error}."))
        .remedy("Change that value.")
}

impl NodeArgs {
    /// The inputs that only generated user data can carry, each with whether it is set.
    pub fn bootstrap_inputs(&self) -> [(&'static str, bool); 4] {
        [
            ("kubeletExtraArgs", filled(&self.kubelet_extra_args).is_some()),
            ("bootstrapExtraArgs", filled(&self.bootstrap_extra_args).is_some()),
            ("bottlerocketSettings", self.bottlerocket_settings.is_some()),
            ("nodeadmExtraOptions", self.nodeadm_extra_options.is_some()),
        ]
    }

    fn settings(&self, taints: &Maybe<Vec<Taint>>, script: &Maybe<String>) -> Output<Settings> {
        let part = |part: &Output<super::args::NodeadmOptions>| {
            part.and_then(|part| {
                apply!(|kind = part.content_type, text = part.content| Part { content_type: kind.clone(), content: text.clone() })
            })
        };
        let parts = self
            .nodeadm_extra_options
            .as_ref()
            .map(|parts| parts.and_then(move |parts| Output::all(parts.iter().map(part))));
        let (labels, document) = (self.labels.as_ref().map(Output::entries), &self.bottlerocket_settings);
        apply!(|kubelet = self.kubelet_extra_args, bootstrap = self.bootstrap_extra_args, labels, taints, script, parts, document| Settings {
            kubelet_args: kubelet.cloned().unwrap_or_default(),
            bootstrap_args: bootstrap.cloned().unwrap_or_default(),
            labels: labels.map(ordered),
            taints: taints.cloned(),
            script: script.cloned().unwrap_or_default(),
            nodeadm: parts.cloned().unwrap_or_default(),
            bottlerocket: object(document),
        })
    }
}

impl Bootstrap {
    /// The user's own text, given at `path`.
    pub fn verbatim(preflight: &mut Preflight, path: String, text: Text, os: &Output<OperatingSystem>) -> Self {
        preflight.check(&path, &text, |path, text| rules::user_data::check_size(path, text.len()));
        check!(preflight, path = &path, |text, os| match os {
            OperatingSystem::Bottlerocket => rules::user_data::check_toml(&path, text),
            _ => Vec::new(),
        });
        Self::Verbatim(text)
    }

    /// Generated user data.
    pub fn generated(
        preflight: &mut Preflight,
        paths: &Paths,
        args: &NodeArgs,
        (taints, script): (&Maybe<Vec<Taint>>, &Maybe<String>),
        os: &Output<OperatingSystem>,
        facts: &ClusterFacts,
    ) -> Self {
        let [kubelet, bootstrap, bottlerocket, nodeadm] = args.bootstrap_inputs();
        let given = [
            (kubelet, Setting::KubeletArgs),
            (bootstrap, Setting::BootstrapArgs),
            (bottlerocket, Setting::BottlerocketSettings),
            (nodeadm, Setting::NodeadmOptions),
            (("nodeUserData", filled(script).is_some()), Setting::Script),
        ];
        for ((input, _), setting) in given.into_iter().filter(|((_, set), _)| *set) {
            preflight.check(paths.of(input), os, move |path, os| check_setting(path, setting, *os));
        }
        for (path, part) in items(&paths.of("nodeadmExtraOptions"), &args.nodeadm_extra_options) {
            let Some(part) = part.now() else { continue };
            check!(preflight, path = format!("{path}.content"), |kind = part.content_type, text = part.content, os| {
                let read = *os == OperatingSystem::AL2023 && kind == Part::NODE_CONFIG;
                if read { rules::user_data::check_node_config(&path, text) } else { Vec::new() }
            });
        }
        if preflight.has(Fix::QuotedUserData) {
            preflight.check(paths.of("kubeletExtraArgs"), &args.kubelet_extra_args, |path, line| {
                let open = || general::INVALID_INPUT.at(path, "A quote or an escape is left open.").remedy("Close it.");
                shell::split(line).is_none().then(open).into_iter().collect()
            });
        }
        if !preflight.has(Fix::BootstrapNetwork) {
            check!(preflight, path = paths.of_first([("amiType", args.ami_type.is_some()), ("operatingSystem", true)]),
                |os, range = facts.service_range, told = args.bootstrap_extra_args| {
                let told = told.is_some_and(|args| args.contains("--service-ipv") || args.contains("--dns-cluster-ip"));
                let wrong = *os == OperatingSystem::AL2 && !told && !DEFAULT_RANGES.contains(&range.as_str());
                let problem = format!("The cluster's services are in {range}, but AL2 nodes guess another DNS address.");
                wrong.then(|| Fix::BootstrapNetwork.missing(&path, problem)).into_iter().collect()
            });
        }

        let (settings, fixes) = (args.settings(taints, script), preflight.fixes());
        // A pitfall's text holds nothing of the settings, so it may be shown for secret ones too.
        let (named, pitfalls) = (paths.clone(), apply!(|os, settings| user_data::pitfalls(*os, settings)).disclosed());
        preflight.check("", &pitfalls, move |_, pitfalls| {
            let finding = |pitfall: &user_data::Pitfall| {
                let input = match pitfall.source {
                    Source::KubeletArgs => "kubeletExtraArgs",
                    Source::Script => "nodeUserData",
                    Source::Nodeadm => "nodeadmExtraOptions",
                    Source::Labels => "labels",
                    Source::Taints => "taints",
                };
                pitfall.fix.missing(named.of(input), pitfall.problem)
            };
            pitfalls.iter().filter(|pitfall| !fixes.has(pitfall.fix)).map(finding).collect()
        });

        // A cluster that does not exist yet counts as empty text, so that the size is never overstated.
        let cluster = facts.for_user_data().map_unknown(|cluster| cluster.cloned().unwrap_or_default());
        let settings_path = paths.of("bottlerocketSettings");
        let at = settings_path.clone();
        let size = apply!(|os, cluster, settings| {
            let launcher = Launcher::AutoScaling { name: String::new() };
            user_data::generate(*os, cluster, &launcher, settings, fixes)
                .map(|text| text.len())
                .map_err(|error| unwritable(&at, &error))
        });
        let size = preflight.require(&settings_path, &size);
        let largest = paths.of_first([
            ("nodeUserData", filled(script).is_some()),
            nodeadm,
            bottlerocket,
            kubelet,
            bootstrap,
            ("labels", true),
        ]);
        preflight.check(largest, &size, |path, size| rules::user_data::check_size(path, *size));
        Self::Generated { os: os.clone(), settings, settings_path, fixes }
    }

    /// The user data, before base64.
    pub fn text(&self, facts: &ClusterFacts, launcher: &Output<Launcher>) -> Text {
        let text = match self.clone() {
            Self::Verbatim(text) => text,
            Self::Generated { os, settings, settings_path, fixes } => {
                let text = apply!(|os, cluster = facts.for_user_data(), launcher, settings| {
                    user_data::generate(*os, cluster, launcher, settings, fixes).ok()
                });
                text.or(refusal(&general::INVALID_INPUT.at(settings_path, "The settings cannot be written as TOML.")))
            }
        };
        text.with(&facts.veil)
    }
}
