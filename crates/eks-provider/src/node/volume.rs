//! The volume that holds a node's containers.

use super::{Paths, args::NodeArgs, image::Image};
use crate::{
    aws::{
        ec2::{ConfigurationDevice, Ebs, EbsSizing, TemplateDevice},
        lookups::Ami,
    },
    inputs::{Maybe, Text, choices::VolumeType, filled, or},
    preflight::{Preflight, check},
};
use eks_model::{
    edition::Fix,
    image::OperatingSystem::{self, AL2, Bottlerocket},
    rules::{NodeKind, general, volumes},
};
use pulumi_component::{Output, apply};

/// What a group says about its volumes.
#[derive(Clone)]
pub struct Volumes {
    os: Output<OperatingSystem>,
    /// The volume that holds containers, unless the image's own settings stand.
    data: Output<Option<Ebs<bool>>>,
    device: Text,
    /// Whether Bottlerocket's system volume is encrypted along with the other.
    encrypts_system: bool,
    /// Whether an input or a fix asks for a volume.
    wanted: bool,
}

impl NodeArgs {
    /// The volume inputs, each with whether it is set.
    pub fn volume_inputs(&self) -> [(&'static str, bool); 6] {
        [
            ("nodeRootVolumeSize", self.node_root_volume_size.is_some()),
            ("nodeRootVolumeType", self.node_root_volume_type.is_some()),
            ("nodeRootVolumeIops", self.node_root_volume_iops.is_some()),
            ("nodeRootVolumeThroughput", self.node_root_volume_throughput.is_some()),
            ("nodeRootVolumeEncrypted", self.node_root_volume_encrypted.is_some()),
            ("nodeRootVolumeDeleteOnTermination", self.node_root_volume_delete_on_termination.is_some()),
        ]
    }
}

/// The image's first device, or on Bottlerocket the first that is not its root.
fn data_device(image: &Ami, os: OperatingSystem) -> Option<&crate::aws::lookups::AmiDevice> {
    image.block_device_mappings.iter().find(|device| os != Bottlerocket || device.device_name != image.root_device_name)
}

impl Volumes {
    pub fn plan(
        preflight: &mut Preflight,
        paths: &Paths,
        kind: NodeKind,
        args: &NodeArgs,
        key: &Maybe<String>,
        image: &Image,
    ) -> Self {
        let (key, safe) = (filled(key), preflight.has(Fix::EncryptedVolumes));
        if key.is_some() {
            preflight.check(
                paths.of("nodeRootVolumeEncrypted"),
                &args.node_root_volume_encrypted,
                |path, encrypted| {
                    let conflict = || {
                        general::CONFLICTING_INPUTS
                            .at(path, "A volume that has nodeRootVolumeKmsKeyId must be encrypted.")
                    };
                    (!encrypted).then(conflict).into_iter().collect()
                },
            );
        }
        let volume_type = args.node_root_volume_type.as_ref().map(|given| given.map(|given| given.0.clone()));
        let encrypts_system = safe || key.is_some();
        let given = Ebs {
            sizing: EbsSizing {
                volume_size: args.node_root_volume_size.clone(),
                volume_type: volume_type.or_else(|| safe.then(|| "gp3".into())),
                iops: args.node_root_volume_iops.clone(),
                throughput: args.node_root_volume_throughput.clone(),
                kms_key_id: key,
            },
            encrypted: args.node_root_volume_encrypted.clone().or_else(|| encrypts_system.then(|| true.into())),
            delete_on_termination: args.node_root_volume_delete_on_termination.clone(),
        };
        let wanted = encrypts_system || args.volume_inputs().iter().any(|(_, set)| *set);
        let data = image.os.map(move |os| match (*os, kind) {
            (AL2, NodeKind::SelfManaged) => Some(with_al2_defaults(given)),
            _ => wanted.then_some(given),
        });

        let usual = image.os.map(|os| os.data_device().to_owned());
        let device = match &image.own {
            Some(own) if kind == NodeKind::SelfManaged => {
                let path = own.path.clone();
                let found = apply!(|found = own.found, os = image.os, data, usual| match found {
                    Ok(image) => Ok(data_device(image, *os).map_or(usual, |device| &device.device_name).clone()),
                    Err(_) if data.is_none() => Ok(usual.clone()),
                    Err(reason) => Err(crate::preflight::lookup_failed(&path, "the image's devices", reason)),
                });
                preflight.require(&own.path, &found)
            }
            _ => usual,
        };
        let volumes = Self { os: image.os.clone(), data, device, encrypts_system, wanted };
        volumes.check(preflight, paths, args, image);
        volumes
    }

    pub fn is_wanted(&self) -> bool {
        self.wanted
    }

    /// The volume's type, which is the image's where none is sent.
    pub fn effective_type(&self) -> Text {
        let sent = self.data.and_then(
            |data| apply!(|sent = data.as_ref().and_then(|data| data.sizing.volume_type.clone())| sent.cloned()),
        );
        sent.or(self.os.map(|os| if *os == AL2 { "gp2" } else { "gp3" }.to_owned()))
    }

    fn check(&self, preflight: &mut Preflight, paths: &Paths, args: &NodeArgs, image: &Image) {
        let kind = self.effective_type();
        // Zero has always meant "not set".
        let nonzero = |input: &Maybe<i64>| input.clone().filter(|number| number.now() != Some(&0));
        let (size, iops) = (nonzero(&args.node_root_volume_size), nonzero(&args.node_root_volume_iops));
        let [size_path, iops_path, throughput_path] =
            ["Size", "Iops", "Throughput"].map(|name| paths.of(&format!("nodeRootVolume{name}")));
        preflight.check(paths.of("nodeRootVolumeType"), &args.node_root_volume_type, VolumeType::check);
        check!(preflight, path = paths.of("nodeRootVolumeType"), |kind, os = self.os| match os {
            Bottlerocket => Vec::new(),
            _ => volumes::check_bootable(&path, kind),
        });
        check!(preflight, path = &iops_path, |kind, iops| volumes::check_iops(&path, kind, iops.copied()));
        if let Some(throughput) = nonzero(&args.node_root_volume_throughput) {
            check!(preflight, path = &throughput_path, |kind, throughput| volumes::check_throughput(
                &path,
                kind,
                *throughput
            ));
            check!(preflight, path = &throughput_path, |kind, throughput, iops| {
                volumes::check_throughput_for_iops(&path, kind, *throughput, iops.copied())
            });
        }
        let Some(size) = size else { return };
        check!(preflight, path = &size_path, |kind, size| volumes::check_size(&path, kind, *size));
        if let Some(iops) = iops {
            check!(preflight, path = &iops_path, |kind, iops, size| volumes::check_iops_for_size(
                &path, kind, *iops, *size
            ));
        }
        if let Some(own) = &image.own {
            check!(preflight, path = &size_path, |found = own.found, os = self.os, size| {
                let snapshot = found.as_ref().ok().and_then(|image| data_device(image, *os)?.ebs.get("volume_size")?.parse().ok());
                snapshot.map(|snapshot| volumes::check_snapshot(&path, *size, snapshot)).unwrap_or_default()
            });
        }
    }

    /// Each volume under its device's name, the root volume first.
    fn devices(&self) -> Output<Vec<(String, Ebs<bool>)>> {
        let encrypts_system = self.encrypts_system;
        apply!(|os = self.os, data = self.data, device = self.device| {
            let system = data.iter().filter(|_| encrypts_system && *os == Bottlerocket).map(|data| {
                let sizing = EbsSizing { kms_key_id: data.sizing.kms_key_id.clone(), ..EbsSizing::default() };
                ("/dev/xvda".to_owned(), Ebs { sizing, encrypted: data.encrypted.clone(), delete_on_termination: None })
            });
            system.chain(data.iter().map(|data| (device.clone(), data.clone()))).collect()
        })
    }

    /// The block device mappings of a launch template.
    pub fn for_template(&self) -> Output<Vec<TemplateDevice>> {
        let text = |flag: &Maybe<bool>| flag.as_ref().map(|flag| flag.map(bool::to_string));
        let device = move |(name, ebs): &(String, Ebs<bool>)| TemplateDevice {
            device_name: name.clone(),
            ebs: Ebs {
                sizing: ebs.sizing.clone(),
                encrypted: text(&ebs.encrypted),
                delete_on_termination: text(&ebs.delete_on_termination),
            },
        };
        self.devices().map(move |devices| devices.iter().map(device).collect())
    }

    /// The root device of a launch configuration, and its other devices.
    pub fn for_configuration(&self) -> (Output<Ebs<bool>>, Output<Vec<ConfigurationDevice>>) {
        let split = apply!(|os = self.os, devices = self.devices()| {
            let mut root = devices.clone();
            (root.pop_if(|_| *os == Bottlerocket), root.pop())
        });
        let other =
            |(name, ebs): &(String, Ebs<bool>)| ConfigurationDevice { device_name: name.clone(), ebs: ebs.clone() };
        (
            split.map(|(_, root)| root.clone().unwrap_or_default().1),
            split.map(move |(data, _)| data.iter().map(other).collect()),
        )
    }
}

fn with_al2_defaults(given: Ebs<bool>) -> Ebs<bool> {
    let (volume_size, volume_type) =
        (Some(or(&given.sizing.volume_size, 20)), Some(or(&given.sizing.volume_type, "gp2")));
    Ebs {
        sizing: EbsSizing { volume_size, volume_type, ..given.sizing },
        encrypted: Some(or(&given.encrypted, false)),
        delete_on_termination: Some(or(&given.delete_on_termination, true)),
    }
}
