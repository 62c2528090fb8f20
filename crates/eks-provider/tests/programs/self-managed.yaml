c Cluster: {version: "1.32", privateSubnetIds: [subnet-private-a, subnet-private-b], kubernetesServiceIpAddressRange: 172.30.0.0/16, skipDefaultNodeGroup: true, createInstanceRole: true}
al2 NodeGroupV2:
  cluster: $c
  operatingSystem: AL2
  kubeletExtraArgs: --eviction-hard=memory.available<500Mi
  bootstrapExtraArgs: --use-max-pods false
  nodeUserData: echo $HOME
  encryptRootBlockDevice: true
  autoScalingGroupTags: {Name: mine}
  launchTemplateTagSpecifications: [{resourceType: volume, tags: {backup: daily}}]
  spotPrice: "0.1"
  keyName: ops
  minRefreshPercentage: 90
  enableDetailedMonitoring: true
rocket NodeGroupV2:
  cluster: $c
  operatingSystem: Bottlerocket
  instanceType: c7g.large
  labels: {pool: rocket}
  taints: {dedicated: {value: rocket, effect: NoSchedule}}
  nodeRootVolumeType: gp3
  nodeRootVolumeIops: 4000
  nodeRootVolumeThroughput: 250
  nodeSecurityGroupId: sg-nodes
  extraNodeSecurityGroups: [sg-database, {id: sg-cache}]
image NodeGroupV2: {cluster: $c, amiId: ami-al2, nodeSecurityGroup: sg-nodes}
legacy NodeGroup:
  cluster: $c
  operatingSystem: AL2
  nodeSecurityGroup: sg-nodes
  autoScalingGroupTags: {note: "x: y"}
  cloudFormationTags: {stack: nodes}
  nodeUserData: echo $HOME
  desiredCapacity: 4
