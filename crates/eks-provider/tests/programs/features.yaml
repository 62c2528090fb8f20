c Cluster:
  name: shop
  authenticationMode: API
  privateSubnetIds: [subnet-private-a, subnet-private-b]
  controlPlaneSubnetIds: [subnet-control-a, subnet-control-b]
  admins: ["arn:aws:iam::111122223333:role/ops"]
  bootstrapClusterCreatorAdminPermissions: false
  logRetentionDays: 30
  createEncryptionKey: true
  createOidcProvider: true
  permissionsBoundary: arn:aws:iam::111122223333:policy/boundary
  primarySecurityGroupTags: {Name: shop}
  zonalShiftConfig: {enabled: true}
  controlPlaneScalingConfig: {tier: tier-xl}
  remoteNetworkConfig: {remoteNodeNetworks: {cidrs: [172.16.0.0/18]}}
  windowsSupport: true
  ebsCsiDriver: true
  nodeGroupOptions:
    mixedInstances: {instanceTypes: [m7g.large, m6g.large], onDemandPercentageAboveBaseCapacity: 0}
    clusterAutoscaler: true
    releaseVersion: 1.35.0-20260101
managed ManagedNodeGroup:
  cluster: $c
  availabilityZones: [us-west-2a]
  nodeRootVolumeSize: 100
  nodeRootVolumeKmsKeyId: arn:aws:kms:us-west-2:111122223333:key/1
  metadataOptions: {httpPutResponseHopLimit: 1}
  instanceTags: {backup: daily}
  instanceTypes: [m6i.large]
  capacityReservation: {capacityBlock: true, capacityReservationTarget: {capacityReservationId: cr-1}}
  remoteAccess: {ec2SshKey: ops, sourceSecurityGroupIds: [sg-bastion]}
  nodeRepairConfig: {enabled: true}
  updateConfig: {maxUnavailable: 2}
  clusterAutoscaler: true
  labels: {pool: a}
windows NodeGroupV2: {cluster: $c, operatingSystem: Windows, instanceProfileName: windows, createAccessEntry: true}
karpenter Karpenter: {cluster: $c}
dns PodIdentity: {cluster: $c, namespace: dns, serviceAccount: dns, presets: [external-dns], policyArns: ["arn:aws:iam::aws:policy/ReadOnlyAccess"]}
app ServiceAccountRole: {cluster: $c, namespace: shop, serviceAccount: app, inlinePolicy: {Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "*"}]}}
config Kubeconfig: {cluster: $c, profileName: ops, env: {A: b}}
