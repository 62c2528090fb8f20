environment: {AWS_PROFILE: laptop, PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY: "true"}
role aws:iam/role:Role: {}
Shop Cluster:
  name: shop
  version: "1.35"
  vpcId: vpc-1
  subnetIds: [subnet-public-a, subnet-private-a, subnet-vpn-b]
  authenticationMode: CONFIG_MAP
  instanceRole: $role
  roleMappings: [{roleArn: "arn:aws:iam::111122223333:role/team/ops", username: "ops:{{SessionName}}", groups: [system:masters]}]
  userMappings: [{userArn: "arn:aws:iam::111122223333:user/ci", username: ci, groups: []}]
  tags: {team: shop, tier: all}
  clusterTags: {tier: cluster}
  clusterSecurityGroupTags: {karpenter.sh/discovery: shop}
  nodeSecurityGroupTags: {tier: nodes}
  enabledClusterLogTypes: [api]
  endpointPrivateAccess: true
  publicAccessCidrs: [8.8.8.0/24]
  kubernetesServiceIpAddressRange: 172.30.0.0/16
  encryptionConfigKeyArn: arn:aws:kms:us-west-2:111122223333:key/1
  createOidcProvider: true
  proxy: http://proxy.invalid:3128
  providerCredentialOpts: {roleArn: "arn:aws:iam::111122223333:role/deploy"}
  storageClasses: {fast: {type: io1, iopsPerGb: 10, default: true, encrypted: true, zones: [us-west-2a]}}
  vpcCniOptions: {customNetworkConfig: true, nodePortSupport: false, warmIpTarget: 3, securityContextPrivileged: true}
  corednsAddonOptions: {configurationValues: {replicaCount: 3, affinity: {}}}
  kubeProxyAddonOptions: {version: v1.35.0-eksbuild.1, resolveConflictsOnUpdate: PRESERVE}
  instanceType: m7g.large
  minSize: 3
  nodePublicKey: ssh-ed25519 AAAA
  nodeRootVolumeSize: 40
  nodeUserData: "#!/bin/bash\necho $HOME"
config Cluster/getKubeconfig: {__self__: $Shop, profileName: ops}
