//! The add-ons that a cluster installs itself.

use super::{
    Cluster,
    options::{AddonOptions, CoreDnsAddonOptions},
    shape::Shape,
};
use crate::{
    aws::eks,
    components::{
        addon::{Target, built_in},
        vpc_cni::VpcCniOptions,
        workload_identity::preset_role,
    },
    facts::ClusterFacts,
    inputs::{Maybe, mirrored::AddonIdentity, named::role_arn, object},
    kubernetes::ConfigMap,
    preflight::Preflight,
    role::RoleDefaults,
};
use eks_model::{edition::Fix, iam::Preset, rules::control_plane::check_addon_without_nodes, text::json};
use pulumi_component::{Output, Record, Scope, apply, schema::Json};

/// Which of them it has.
pub struct Addons {
    vpc_cni: Option<VpcCniOptions>,
    kube_proxy: Option<AddonOptions>,
    coredns: Option<AddonOptions>,
    ebs_driver: bool,
    /// Whether Windows needs its setting written to the cluster, as no add-on carries it.
    pub windows_config_map: bool,
}

impl AddonOptions {
    fn is_set(&self) -> bool {
        self.version.is_some() || self.configuration_values.is_some()
    }

    /// Whether the program says anything of the add-on. SDKs fill in `OVERWRITE` by themselves.
    fn is_described(&self) -> bool {
        let create =
            self.conflicts.resolve_conflicts_on_create.as_ref().and_then(Output::now).map(|choice| choice.as_str());
        let update =
            self.conflicts.resolve_conflicts_on_update.as_ref().and_then(Output::now).map(|choice| choice.as_str());
        self.is_set() || [create, update].into_iter().flatten().any(|choice| choice != "OVERWRITE")
    }

    /// The add-on, with its configuration on top of `base`.
    fn inputs(&self, target: &Target, name: &'static str, base: Option<(&'static str, &'static str)>) -> eks::Addon {
        let given = &self.configuration_values;
        let configuration: Maybe<String> = (given.is_some() || base.is_some()).then(|| {
            apply!(|given| {
                let base = base.into_iter().map(|(key, value)| (key.to_owned(), Json::from(value)));
                json::sorted(&Json::Object(base.chain(object(given)).collect()))
            })
        });
        eks::Addon { configuration_values: configuration, ..built_in(target, name, &self.version, &self.conflicts) }
    }
}

fn wants_coredns(preflight: &mut Preflight, args: &Cluster, shape: &Shape) -> bool {
    let default = CoreDnsAddonOptions::default();
    let options = args.coredns_addon_options.as_ref().unwrap_or(&default);
    let has_compute = shape.fargate_counts || args.skip_default_node_group != Some(true);
    let exact =
        options.enabled.unwrap_or(options.addon.is_set() || shape.fargate_counts || has_compute && !shape.auto_mode);
    let compatible =
        options.addon.configuration_values.is_some() || options.enabled.unwrap_or(has_compute || shape.auto_mode);
    let problem = match (compatible, exact, options.enabled) {
        (true, false, Some(_)) => {
            Some(("corednsAddonOptions.enabled", "This is false, but configurationValues turn the add-on on."))
        }
        (true, false, None) => {
            Some(("autoMode", "Auto Mode has DNS built in, but the CoreDNS add-on is installed too, and may fail."))
        }
        (false, true, _) => Some((
            "corednsAddonOptions.version",
            "Without a default group the add-on is off, unless `enabled` is true.",
        )),
        _ => None,
    };
    if let Some((path, problem)) = problem {
        preflight.needs(Fix::CorednsPlacement, path, problem);
    }
    if !exact && (!compatible || preflight.has(Fix::CorednsPlacement)) && options.addon.is_described() {
        preflight.unused("corednsAddonOptions", "The add-on is turned off.");
    }
    if preflight.has(Fix::CorednsPlacement) { exact } else { compatible }
}

impl Addons {
    pub fn plan(preflight: &mut Preflight, args: &Cluster, shape: &Shape, exists: &Output<bool>) -> Self {
        let manages_cni = !args.use_default_vpc_cni.unwrap_or(shape.auto_mode);
        match &args.vpc_cni_options {
            Some(options) if manages_cni => options.check(preflight, "vpcCniOptions."),
            Some(_) => preflight
                .unused("vpcCniOptions", "The VPC CNI is not managed as an add-on. Set `useDefaultVpcCni: false`."),
            None => {}
        }
        let kube_proxy = args.kube_proxy_addon_options.as_ref();
        let manages_proxy = kube_proxy.and_then(|options| options.enabled).unwrap_or(!shape.auto_mode);
        if !manages_proxy && kube_proxy.is_some_and(|options| options.addon.is_described()) {
            preflight.unused("kubeProxyAddonOptions", "The add-on is turned off.");
        }
        if shape.auto_mode && args.pod_identity_agent.is_some() {
            preflight.unused("podIdentityAgent", "Auto Mode has the agent built in.");
        }
        let (coredns, ebs_driver) =
            (wants_coredns(preflight, args, shape), args.ebs_csi_driver == Some(true) && !shape.auto_mode);
        preflight
            .exclusive([("ebsCsiDriver", ebs_driver), ("podIdentityAgent", args.pod_identity_agent == Some(false))]);
        let nodeless = !shape.default_group && !shape.auto_mode;
        for (input, _) in [
            ("corednsAddonOptions", coredns && shape.fargate.is_none() && !shape.fargate_counts),
            ("ebsCsiDriver", ebs_driver),
        ]
        .into_iter()
        .filter(|(_, on)| *on && nodeless)
        {
            preflight.check(input, exists, |path, exists| check_addon_without_nodes(path, *exists));
        }
        Self {
            vpc_cni: manages_cni.then(|| args.vpc_cni_options.clone().unwrap_or_default()),
            kube_proxy: manages_proxy.then(|| kube_proxy.map(|options| options.addon.clone()).unwrap_or_default()),
            coredns: coredns
                .then(|| args.coredns_addon_options.as_ref().map(|options| options.addon.clone()).unwrap_or_default()),
            ebs_driver,
            windows_config_map: args.windows_support == Some(true) && !manages_cni,
        }
    }

    /// Whether one of them writes to the cluster through its Kubernetes API.
    pub fn writes_kubernetes_objects(&self) -> bool {
        self.windows_config_map
            || self.vpc_cni.as_ref().is_some_and(|options| options.security_context_privileged.is_some())
    }

    /// Registers those that nodes need. Gives the VPC CNI's component, and what nodes wait for.
    pub fn register_before_nodes(&self, target: &Target, windows: bool) -> (Option<Record>, Output<()>) {
        let scope = &target.scope;
        if let Some(options) = &self.kube_proxy {
            scope.add("kube-proxy", options.inputs(target, "kube-proxy", None));
        }
        if self.windows_config_map {
            scope.add(
                "windowsIpam",
                ConfigMap::system("amazon-vpc-cni", [("enable-windows-ipam".to_owned(), "true".into())].into()),
            );
        }
        let Some(options) = &self.vpc_cni else { return (None, Output::default()) };
        let (component, outputs) = options.register_nested(target, &scope.child_name("vpc-cni"), windows);
        (Some(component), scope.record_of(outputs).at("addon").done())
    }

    /// Registers those that run as pods. `fargate` and `nodes` are what there is to run them on.
    pub fn register_after_nodes(
        &self,
        target: &Target,
        shape: &Shape,
        (fargate, nodes): (&Output<()>, &Output<()>),
        roles: &RoleDefaults,
        facts: &ClusterFacts,
    ) {
        let (scope, defaults): (&Scope, _) = (&target.scope, AddonOptions::default());
        if let Some(options) = &self.coredns {
            let inputs = options.inputs(target, "coredns", shape.fargate.as_ref().map(|_| ("computeType", "Fargate")));
            let nodes = if target.fixes.has(Fix::CorednsPlacement) { nodes.clone() } else { Output::default() };
            scope.child(scope.child_name("coredns"), inputs).after(fargate).after(&nodes).register();
        }
        // Nothing is left running when these two are turned off.
        let removable = |name| eks::Addon { preserve: Some(false.into()), ..defaults.inputs(target, name, None) };
        let agent = shape
            .pod_identity_agent
            .then(|| scope.add("pod-identity-agent", removable("eks-pod-identity-agent")).done());
        if self.ebs_driver {
            let role =
                preset_role(facts, &[Preset::EbsCsiDriver], &Output::default()).register(scope, "ebsCsiRole", roles);
            let identity =
                AddonIdentity { role_arn: role_arn(scope, &role), service_account: "ebs-csi-controller-sa".into() };
            let inputs = eks::Addon {
                pod_identity_associations: Some(vec![identity.into()].into()),
                ..removable("aws-ebs-csi-driver")
            };
            scope
                .child(scope.child_name("ebs-csi-driver"), inputs)
                .after(&agent.unwrap_or_default())
                .after(nodes)
                .register();
        }
    }
}
