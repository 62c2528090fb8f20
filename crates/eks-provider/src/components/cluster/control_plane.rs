//! The EKS cluster itself, with what must exist before it: its role, security group, key and log group.

use super::{Cluster, network::Network, shape::Shape};
use crate::{
    aws::{
        ec2::{SecurityGroup, SecurityGroupRule, Traffic},
        eks::{self, AccessConfig, ComputeConfig, Enabled, NetworkConfig, StorageConfig, VpcConfig},
        iam,
        lookups::GetLogGroup,
        services::{Key, KeyAlias, LogGroup},
    },
    inputs::{
        Maybe, Text,
        choices::{LogType, NodePool},
        field, filled,
        mirrored::Encryption,
        named::{Named, Names, role_arn},
        or, tags, version_text,
    },
    preflight::Preflight,
    role::{RoleDefaults, RoleSpec, partition},
};
use eks_model::{
    arn::Arn,
    arn::EC2_PRINCIPAL,
    edition::{Fix, Fixes},
    iam::{cluster_encryption, trust},
    rules::{auto_mode, general},
};
use pulumi_component::{Output, Record, Scope, apply};

const WINDOWS_POLICY: &str = "AmazonEKSVPCResourceController";
const AUTO_MODE_POLICIES: [&str; 4] = [
    "AmazonEKSComputePolicy",
    "AmazonEKSBlockStoragePolicy",
    "AmazonEKSLoadBalancingPolicy",
    "AmazonEKSNetworkingPolicy",
];

/// Auto Mode's pools, and where their role comes from.
pub struct AutoMode {
    pools: Output<Vec<NodePool>>,
    has_pools: bool,
    given_role: Maybe<String>,
    makes_role: bool,
}

impl AutoMode {
    pub async fn plan(preflight: &mut Preflight, args: &Cluster, shape: &Shape) -> Option<Self> {
        let options = args.auto_mode.as_ref()?;
        if options.enabled.is_none()
            && preflight.scope.problems().iter().all(|problem| problem.path != "autoMode.enabled")
        {
            preflight.unused("autoMode", "Auto Mode is off without `enabled: true`.");
        }
        if !shape.auto_mode {
            options
                .compute_config
                .as_ref()
                .inspect(|_| preflight.unused("autoMode.computeConfig", "Auto Mode is off."));
            return None;
        }
        preflight.report(auto_mode::check_authentication("authenticationMode", shape.mode));
        preflight.check("bootstrapSelfManagedAddons", &args.bootstrap_self_managed_addons, |path, on| {
            auto_mode::check_addon_bootstrap(path, *on)
        });
        let (path, given) =
            ("autoMode.computeConfig.nodePools", field(&options.compute_config, |config| &config.node_pools));
        preflight.check_items(path, &given, |path, pool| auto_mode::check_pool(path, &pool.0));
        let pools = given.map_or_else(
            || ["general-purpose", "system"].map(|pool| NodePool(pool.to_owned())).to_vec().into(),
            |pools| pools.items(),
        );
        let has_pools = preflight.decide(path, &pools).await.is_none_or(|pools| !pools.is_empty());
        let given_role = filled(&field(&options.compute_config, |config| &config.node_role_arn));
        let makes_role = given_role.is_none() && options.create_node_role != Some(false);
        if has_pools && !makes_role && given_role.is_none() {
            let finding = general::MISSING_INPUT.at(
                "autoMode.computeConfig.nodeRoleArn",
                "The built-in pools need a role, and createNodeRole is false.",
            );
            preflight.report([finding.remedy("Set it, or set nodePools to an empty list.")]);
        }
        Some(Self { pools, has_pools, given_role, makes_role })
    }
}

/// A cluster that is registered.
pub struct ControlPlane {
    pub cluster: Record,
    pub role: Output<Named<iam::Role>>,
    pub security_group: Maybe<Named<SecurityGroup>>,
    pub encryption: Option<Encryption>,
    /// The name of the role that was made for Auto Mode, or empty.
    pub auto_mode_role_name: Text,
    /// The ARN of an Auto Mode role that EKS does not admit by itself, as no built-in pool uses it.
    pub unadmitted_role: Maybe<String>,
}

pub struct Builder<'a> {
    pub scope: &'a Scope,
    pub fixes: Fixes,
    pub args: &'a Cluster,
    pub shape: &'a Shape,
    pub network: &'a Network,
    pub roles: &'a RoleDefaults,
}

impl Builder<'_> {
    fn role(&self, new_key: &Maybe<String>) -> Output<Named<iam::Role>> {
        let windows = self.args.windows_support == Some(true);
        let given = self.args.service_role.as_ref().map(|role| {
            let attached = windows.then(|| {
                let policy_arn =
                    partition(self.scope).map(|partition| Arn::managed_policy(partition, WINDOWS_POLICY).to_string());
                self.scope
                    .add("windowsPolicy", iam::RolePolicyAttachment { role: role.id(self.scope), policy_arn })
                    .done()
            });
            role.with(&attached.unwrap_or_default())
        });
        given.unwrap_or_else(|| {
            let mut managed = vec!["AmazonEKSClusterPolicy"];
            managed.extend(AUTO_MODE_POLICIES.iter().filter(|_| self.shape.auto_mode));
            managed.extend(windows.then_some(WINDOWS_POLICY));
            let role = RoleSpec {
                trust: trust::cluster().to_string().into(),
                description: Some("Allows EKS to manage clusters on your behalf."),
                managed,
                inline: new_key
                    .iter()
                    .map(|key| ("encryption", key.map(|key| cluster_encryption(key).to_string())))
                    .collect(),
                ..RoleSpec::default()
            };
            role.register(self.scope, "eksRole", self.roles)
        })
    }

    fn security_group(&self) -> Maybe<Named<SecurityGroup>> {
        if self.args.cluster_security_group.is_some() || !self.shape.default_security_groups {
            return self.args.cluster_security_group.clone();
        }
        let name = tags::tag("Name", self.scope.child_name("eksClusterSecurityGroup"));
        let tags = tags::layered(self.fixes, &name, &self.args.cluster_security_group_tags, &self.args.tags);
        let group = self.scope.add("eksClusterSecurityGroup", SecurityGroup::new(&self.network.vpc_id, tags));
        self.scope.add("eksClusterInternetEgressRule", SecurityGroupRule::egress(&group.id()));
        if self.shape.ipv6 && self.fixes.has(Fix::Ipv6) {
            self.scope.add("eksClusterIpv6EgressRule", SecurityGroupRule::ipv6_egress(&group.id()));
        }
        Some(Named::of(&group))
    }

    /// The log group. EKS makes it with its first log line, so one that is there is taken over.
    fn log_group(&self, cluster_name: &Text) -> Option<Record> {
        let name = cluster_name.map(|name| format!("/aws/eks/{name}/cluster"));
        let group = LogGroup {
            name: name.clone(),
            retention_in_days: self.args.log_retention_days.clone()?,
            tags: self.args.tags.clone(),
        };
        let found = apply!(|found = self.scope.advise(GetLogGroup { name: name.clone() }), name| found.as_ref().map(|_| name.clone()));
        Some(self.scope.child(self.scope.child_name("logGroup"), group).importing(found).register())
    }

    fn network_config(&self, compute: &Maybe<ComputeConfig>) -> Maybe<NetworkConfig> {
        let (range, family) = (filled(&self.args.kubernetes_service_ip_address_range), self.shape.ip_family.clone());
        let config =
            (range.is_some() || self.args.ip_family.is_some() || compute.is_some()).then(|| NetworkConfig {
                service_ipv4_cidr: apply!(|family, range| range.filter(|_| family != "ipv6").cloned()),
                ip_family: family,
                elastic_load_balancing: compute.as_ref().map(|_| Enabled { enabled: true }),
            })?;
        // The provider refuses Auto Mode's three blocks unless they are known or unknown together.
        Some(match compute {
            Some(compute) => compute.map(|_| config),
            None => config.into(),
        })
    }

    pub fn register(&self, auto_mode: Option<AutoMode>) -> ControlPlane {
        let Self { scope, args, fixes, .. } = *self;
        let new_key = (args.create_encryption_key == Some(true)).then(|| {
            let description = format!("Kubernetes secrets of the EKS cluster {}", scope.name());
            scope.add("encryptionKey", Key { description, enable_key_rotation: true, tags: args.tags.clone() })
        });
        let new_key_arn = new_key.as_ref().map(|key| key.text("arn"));
        let encryption = (new_key_arn.clone().or(filled(&args.encryption_config_key_arn))).map(|arn| Encryption {
            provider: [("keyArn".to_owned(), arn)].into(),
            resources: vec!["secrets".to_owned()],
        });
        let (role, security_group) = (self.role(&new_key_arn), self.security_group());

        let node_role = auto_mode.as_ref().filter(|auto_mode| auto_mode.makes_role).map(|_| {
            let policies = ["AmazonEKSWorkerNodeMinimalPolicy", "AmazonEC2ContainerRegistryPullOnly"];
            RoleSpec::for_service(EC2_PRINCIPAL, &policies).register(scope, "nodeRole", self.roles)
        });
        let node_role_arn = node_role
            .as_ref()
            .map(|role| role_arn(scope, role))
            .or(auto_mode.as_ref().and_then(|auto_mode| auto_mode.given_role.clone()));
        let has_pools = auto_mode.as_ref().is_some_and(|auto_mode| auto_mode.has_pools);
        let compute_config = auto_mode.map(|auto_mode| {
            let role = node_role_arn.clone().filter(|_| has_pools);
            apply!(|pools = auto_mode.pools, role| ComputeConfig { enabled: true, node_pools: pools.clone(), node_role_arn: role.cloned() })
        });

        let default_logs = fixes
            .has(Fix::ControlPlaneLogs)
            .then(|| ["api", "audit", "authenticator"].map(|kind| LogType(kind.to_owned()).into()));
        let creator_is_admin = &args.bootstrap_cluster_creator_admin_permissions;
        let name = filled(&args.name);
        let early_log_group = name.as_ref().and_then(|name| self.log_group(name));
        let inputs = eks::Cluster {
            name: name.clone(),
            version: version_text(&args.version),
            role_arn: role_arn(scope, &role),
            vpc_config: VpcConfig {
                subnet_ids: self.network.control_plane_ids.clone(),
                security_group_ids: security_group.as_ref().map(|group| vec![group.id(scope)]),
                endpoint_private_access: args.endpoint_private_access.clone(),
                endpoint_public_access: args.endpoint_public_access.clone(),
                public_access_cidrs: args.public_access_cidrs.clone(),
            },
            access_config: (self.shape.sent_mode.is_some() || creator_is_admin.is_some()).then(|| AccessConfig {
                authentication_mode: self.shape.sent_mode.clone(),
                bootstrap_cluster_creator_admin_permissions: or(creator_is_admin, true),
            }),
            kubernetes_network_config: self.network_config(&compute_config),
            storage_config: compute_config
                .as_ref()
                .map(|compute| compute.map(|_| StorageConfig { block_storage: Enabled { enabled: true } })),
            compute_config,
            bootstrap_self_managed_addons: or(&args.bootstrap_self_managed_addons, !self.shape.auto_mode),
            enabled_cluster_log_types: args
                .enabled_cluster_log_types
                .clone()
                .or(default_logs.map(|logs| logs.to_vec().into())),
            encryption_config: encryption.clone(),
            upgrade_policy: args.upgrade_policy.clone(),
            deletion_protection: args.deletion_protection.clone(),
            force_update_version: args.force_update_version.clone(),
            zonal_shift_config: args.zonal_shift_config.clone(),
            control_plane_scaling_config: args.control_plane_scaling_config.clone(),
            remote_network_config: args.remote_network_config.clone(),
            tags: tags::layered(
                fixes,
                &tags::tag("Name", scope.child_name("eksCluster")),
                &args.cluster_tags,
                &args.tags,
            ),
        };
        let creator = args
            .creation_role_provider
            .as_ref()
            .map(|given| scope.using("aws", &scope.record_of(given.provider.clone())));
        // Both flags count only at creation, and a change of either would replace the cluster.
        let cluster = (creator.as_ref().unwrap_or(scope).child(scope.child_name("eksCluster"), inputs))
            .ignoring(["accessConfig.bootstrapClusterCreatorAdminPermissions", "bootstrapSelfManagedAddons"])
            .after(&early_log_group.map(|group| group.done()).unwrap_or_default())
            .register();

        if name.is_none() {
            self.log_group(&cluster.text("name"));
        }
        if let Some(key) = new_key {
            scope.add(
                "encryptionKeyAlias",
                KeyAlias {
                    name: cluster.text("name").map(|name| format!("alias/eks/{name}")),
                    target_key_id: key.id(),
                },
            );
        }
        self.admit_remote_networks(
            &security_group
                .as_ref()
                .map_or_else(|| cluster.text("vpcConfig.clusterSecurityGroupId"), |group| group.id(scope)),
        );
        let auto_mode_role_name = node_role.map(|role| role.id(scope)).unwrap_or_default();
        ControlPlane {
            cluster,
            role,
            security_group,
            encryption,
            auto_mode_role_name,
            unadmitted_role: node_role_arn.filter(|_| !has_pools),
        }
    }

    fn admit_remote_networks(&self, group_id: &Text) {
        let Some(config) = &self.args.remote_network_config else { return };
        let nodes = config.and_then(|config| {
            config.remote_node_networks.and_then(|networks| networks.cidrs.clone().unwrap_or_default())
        });
        let pods = field(&field(&self.args.remote_network_config, |config| &config.remote_pod_networks), |networks| {
            &networks.cidrs
        });
        let ranges = apply!(|nodes, pods| nodes.iter().chain(pods.into_iter().flatten()).cloned().collect());
        let rule = SecurityGroupRule::ingress(group_id, Traffic::Tcp(443, 443), "From hybrid nodes and their pods");
        self.scope.add("eksRemoteNetworkIngressRule", rule.sent_by_ranges(ranges));
    }
}
