role aws:iam/role:Role: {}
graviton ManagedNodeGroup:
  cluster: running
  nodeRole: $role
  instanceTypes: [m7g.large, m6g.large]
  capacityType: SPOT
  diskSize: 50
  scalingConfig: {minSize: 3}
  labels: {pool: spot}
  taints: [{key: spot, value: "true", effect: NO_SCHEDULE}]
  remoteAccess: {ec2SshKey: ops, sourceSecurityGroupIds: [sg-bastion]}
  ignoreScalingChanges: true
custom ManagedNodeGroup:
  cluster: running
  nodeRoleArn: $role.arn
  releaseVersion: 1.35.0-20260101
  kubeletExtraArgs: --max-pods=50  --v=2
  enableIMDSv2: true
  extraNodeSecurityGroups: [sg-database]
  taints: [{key: a, effect: NO_SCHEDULE}, {key: a, effect: NO_EXECUTE}]
  nodeadmExtraOptions: [{contentType: text/x-shellscript, content: echo hello}]
rocket ManagedNodeGroup:
  cluster: running
  nodeRole: $role
  operatingSystem: Bottlerocket
  diskSize: 80
  labels: {pool: rocket}
  bottlerocketSettings: {settings: {kubernetes: {max-pods: 50, node-labels: {disk: fast}}}}
efa ManagedNodeGroup:
  cluster: running
  nodeRole: $role
  instanceTypes: [p5.48xlarge]
  gpu: true
  enableEfaSupport: true
  placementGroupAvailabilityZone: us-west-2b
template ManagedNodeGroup: {cluster: running, nodeRole: $role, launchTemplate: {id: lt-1, version: "1"}}
verbatim ManagedNodeGroup: {cluster: running, nodeRole: $role, amiId: ami-1, userData: {$secret: "#!/bin/bash\njoin"}}
