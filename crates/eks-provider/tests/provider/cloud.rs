//! An AWS account in a few lines. Ids say what they are: `subnet-public-a` is a public subnet in zone a, and
//! `ami-arm-al2` an image of AL2 for Graviton. Whatever has `missing` in its id is not found.

use crate::program::{json_of, value_of};
use pulumi_component::{
    Map, Value,
    testing::{Cloud, Invocation, Registration},
};
use serde_json::{Value as Json, json};

const IAM: &str = "arn:aws:iam::111122223333";

/// The account. `replies` take the place of its answers, by the function's short name; text stands for a failure.
pub struct Account {
    pub replies: Json,
}

fn text<'a>(json: &'a Json, pointer: &str) -> &'a str {
    json.pointer(pointer).and_then(Json::as_str).unwrap_or_default()
}

fn merge(base: &mut Json, over: &Json) {
    match (base, over) {
        (Json::Object(base), Json::Object(over)) => {
            over.iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Json::Null), value))
        }
        (base, over) => *base = over.clone(),
    }
}

fn cluster(name: &str, ipv6: bool) -> Json {
    let network = match ipv6 {
        true => json!({"ipFamily": "ipv6", "serviceIpv6Cidr": "fd00:ec2::/108"}),
        false => json!({"ipFamily": "ipv4", "serviceIpv4Cidr": "10.100.0.0/16"}),
    };
    json!({
        "id": name,
        "name": name,
        "arn": format!("arn:aws:eks:us-west-2:111122223333:cluster/{name}"),
        "version": "1.35",
        "endpoint": "https://api.eks.invalid",
        "certificateAuthority": {"data": "Q0E="},
        "identities": [{"oidcs": [{"issuer": format!("https://oidc.eks.invalid/id/{}", name.len())}]}],
        "kubernetesNetworkConfig": network,
        "accessConfig": {"authenticationMode": "CONFIG_MAP"},
        "vpcConfig": {"vpcId": "vpc-1", "clusterSecurityGroupId": "sg-primary"},
    })
}

/// What AWS adds to a resource's inputs.
fn computed(kind: &str, name: &str, inputs: &Json) -> Json {
    let id: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
    match kind {
        "aws:eks/cluster:Cluster" => cluster(name, text(inputs, "/kubernetesNetworkConfig/ipFamily") == "ipv6"),
        "aws:eks/nodeGroup:NodeGroup" => json!({"resources": [{"autoscalingGroups": [{"name": "eks-group"}]}]}),
        "aws:iam/role:Role" => json!({"arn": format!("{IAM}:role/{name}")}),
        "aws:iam/policy:Policy" => json!({"arn": format!("{IAM}:policy/{name}")}),
        "aws:ec2/securityGroup:SecurityGroup" => json!({"id": format!("sg-{id}")}),
        "aws:ec2/securityGroupRule:SecurityGroupRule" => {
            json!({"id": format!("sgrule-{id}"), "securityGroupRuleId": format!("sgr-{id}")})
        }
        "aws:ec2/launchTemplate:LaunchTemplate" => json!({"id": format!("lt-{id}"), "latestVersion": 1}),
        "aws:ec2/keyPair:KeyPair" => json!({"keyName": name}),
        "aws:cloudformation/stack:Stack" => json!({"outputs": {"NodeGroup": name}}),
        "eks:index:RandomSuffix" => json!({"result": "0a1b2c3d"}),
        _ => json!({"arn": format!("arn:aws:service:us-west-2:111122223333:{id}")}),
    }
}

fn subnet(id: &str) -> Json {
    let zone = id.chars().next_back().unwrap_or('a');
    json!({
        "vpcId": if id.contains("foreign") { "vpc-2" } else { "vpc-1" },
        "availabilityZone": format!("us-west-2{zone}"),
        "availabilityZoneId": format!("usw2-{zone}"),
        "availableIpAddressCount": 200,
        "ipv6CidrBlock": "2001:db8::/64",
        "mapPublicIpOnLaunch": id.contains("public"),
    })
}

fn image(id: &str) -> Json {
    let name = if id.ends_with("al2") { "amazon-eks-node-1.32-v20250101" } else { "amazon-eks-node-al2023-standard" };
    json!({
        "name": name,
        "architecture": if id.contains("arm") { "arm64" } else { "x86_64" },
        "rootDeviceName": "/dev/xvda",
        "blockDeviceMappings": [{"deviceName": "/dev/xvda", "ebs": {"volume_size": "20"}}],
    })
}

fn answer(function: &str, args: &Json) -> Option<Json> {
    let (id, name) = (text(args, "/id"), text(args, "/name"));
    Some(match function {
        _ if args.to_string().contains("missing") => return None,
        "getPartition" => json!({"partition": "aws"}),
        "getRegion" => json!({"id": "us-west-2"}),
        "getCallerIdentity" => json!({"accountId": "111122223333", "arn": format!("{IAM}:user/deployer")}),
        "getAmi" => image(text(args, "/filters/0/values/0")),
        "getInstanceType" => {
            let efa = text(args, "/instanceType").ends_with("48xlarge");
            json!({"supportedArchitectures": ["x86_64"], "efaSupported": efa, "maximumNetworkCards": 2})
        }
        "getInstanceTypeOfferings" => json!({"locations": ["us-west-2a", "us-west-2b", "us-west-2c"]}),
        "getLaunchTemplate" => json!({"latestVersion": 1}),
        "getRouteTable" => {
            let subnet = text(args, "/subnetId");
            let gateways = [("public", "igw-1"), ("vpn", "vgw-1")];
            let gateway = gateways.into_iter().find_map(|(kind, gateway)| subnet.contains(kind).then_some(gateway));
            json!({"routes": [{"cidrBlock": "0.0.0.0/0", "gatewayId": gateway.unwrap_or_default()}]})
        }
        "getRouteTables" => json!({"ids": ["rtb-main"]}),
        "getSecurityGroup" => json!({"tags": {"Name": "primary"}}),
        "getSubnet" => subnet(id),
        "getSubnets" => json!({"ids": ["subnet-public-a", "subnet-public-b"]}),
        "getVpc" => json!({
            "id": if id.is_empty() { "vpc-1" } else { id },
            "cidrBlockAssociations": [{"cidrBlock": "10.0.0.0/16", "state": "associated"}],
            "enableDnsSupport": true,
            "enableDnsHostnames": true,
        }),
        "getAddonVersion" => {
            let choice = if args["mostRecent"] == true { "newest" } else { "default" };
            json!({"version": format!("v{}-{choice}", text(args, "/kubernetesVersion"))})
        }
        "getCluster" if name.starts_with("running") => {
            let mut found = cluster(name, false);
            found["vpcConfig"]["subnetIds"] = json!(["subnet-private-a", "subnet-private-b"]);
            found["accessConfigs"] = json!([{"authenticationMode": "API"}]);
            found["kubernetesNetworkConfigs"] = json!([found["kubernetesNetworkConfig"].take()]);
            found["certificateAuthorities"] = json!([found["certificateAuthority"].take()]);
            found["accessConfig"].take();
            found
        }
        "getInstanceProfile" => json!({"roleArn": format!("{IAM}:role/{name}-role")}),
        "getOpenIdConnectProvider" => json!({"id": "provider"}),
        "getRole" => json!({"id": name, "arn": format!("{IAM}:role/{name}")}),
        "getParameter" => json!({"value": format!("ami:{}", name.trim_start_matches("/aws/service/"))}),
        _ => return None,
    })
}

fn properties(json: &Json) -> Map<Value> {
    let Value::Map(properties) = value_of(json, &|_| None) else { panic!("{json} is no object") };
    properties
}

/// Adds what `given` lacks, so that the secrets in it stay.
fn complete(given: &mut Map<Value>, computed: Map<Value>) {
    for (key, value) in computed {
        match (given.entry(key).or_default(), value) {
            (absent @ Value::Null, value) => *absent = value,
            (Value::Map(given), Value::Map(computed)) => complete(given, computed),
            _ => {}
        }
    }
}

impl Cloud for Account {
    fn create(&self, registration: &Registration, preview: bool) -> Result<Map<Value>, String> {
        let mut outputs = pulumi_component::wire::decode(pulumi_component::wire::encode(&registration.inputs)).unwrap();
        let inputs = json_of(&Value::Map(outputs.clone()));
        let given_name = registration.read.as_deref().or(inputs["name"].as_str());
        let name = given_name.unwrap_or(&registration.name);
        let mut added = json!({"name": name});
        if !preview || registration.read.is_some() {
            added["id"] = name.into();
            merge(&mut added, &computed(&registration.type_token, name, &inputs));
        }
        complete(&mut outputs, properties(&added));
        Ok(outputs)
    }

    fn invoke(&self, invocation: &Invocation) -> Result<Map<Value>, String> {
        let function = invocation.token.rsplit(':').next().unwrap();
        let usual = answer(function, &json_of(&Value::Map(invocation.args.clone())));
        match &self.replies[function] {
            Json::Null => usual.as_ref().map(properties).ok_or_else(|| "no matching resource found".to_owned()),
            Json::String(reason) => Err(reason.clone()),
            reply => {
                let mut all = usual.unwrap_or_else(|| json!({}));
                merge(&mut all, reply);
                Ok(properties(&all))
            }
        }
    }
}
