profile aws:iam/instanceProfile:InstanceProfile: {role: nodes}
options Cluster:
  privateSubnetIds: [subnet-private-a, subnet-private-b]
  ipFamily: ipv6
  serviceRole: arn:aws:iam::111122223333:role/eks
  clusterSecurityGroup: sg-control
  useDefaultVpcCni: true
  createOidcProvider: {$output: false}
  nodeRootVolumeEncrypted: true
  nodeGroupOptions: {instanceType: m6i.large, instanceProfile: $profile, labels: {pool: {$secret: hidden}}}
named Cluster:
  privateSubnetIds: [subnet-private-a, subnet-private-b]
  serviceRole: eks
  instanceProfileName: mine
  useDefaultVpcCni: true
  kubeProxyAddonOptions: {enabled: false}
  corednsAddonOptions: {enabled: false}
