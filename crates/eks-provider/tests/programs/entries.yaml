role aws:iam/role:Role: {}
profile aws:iam/instanceProfile:InstanceProfile: {role: $role.name}
c Cluster:
  vpcId: vpc-1
  publicSubnetIds: [subnet-public-a, subnet-public-b]
  privateSubnetIds: [subnet-private-a, subnet-private-b]
  authenticationMode: API
  skipDefaultNodeGroup: true
  nodeAssociatePublicIpAddress: false
  instanceRoles: [$role]
  tags: {team: shop}
  accessEntries:
    ops:
      principalArn: arn:aws:iam::111122223333:role/ops
      username: ops
      kubernetesGroups: [ops]
      accessPolicies:
        view:
          policyArn: arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy
          accessScope: {type: namespace, namespaces: [shop]}
listed NodeGroupV2: {cluster: $c.core, instanceProfile: $profile}
other NodeGroupV2: {cluster: $c, instanceProfileName: other, instanceType: g5.xlarge}
managed ManagedNodeGroup: {cluster: $c, nodeRole: $role, tags: {pool: a}}
rules NodeGroupSecurityGroup: {eksCluster: $c.eksCluster, vpcId: vpc-1, clusterSecurityGroup: $c.clusterSecurityGroup, tags: {a: b}}
metrics Addon: {cluster: $c, addonName: metrics-server, configurationValues: {replicas: 2}, tags: [{a: b}]}
cni VpcCniAddon: {clusterName: running, clusterVersion: "1.35", enableNetworkPolicy: true, logLevel: WARN}
