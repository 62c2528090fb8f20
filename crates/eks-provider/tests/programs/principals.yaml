nodes aws:iam/role:Role: {}
ops aws:iam/role:Role: {}
fresh aws:iam/role:Role: {}
profile aws:iam/instanceProfile:InstanceProfile: {role: $fresh.name}
c Cluster:
  authenticationMode: API
  privateSubnetIds: [subnet-private-a, subnet-private-b]
  instanceRole: $nodes
  serviceRole: arn:aws:iam::111122223333:role/eks
  windowsSupport: true
  tags: {team: shop}
  accessEntries:
    namesake: {principalArn: "arn:aws:iam::444455556666:role/nodes"}
    user: {principalArn: "arn:aws:iam::111122223333:user/nodes"}
    ops: {principalArn: $ops.arn}
own NodeGroupV2: {cluster: $c, instanceProfile: $profile}
tagged ManagedNodeGroup: {cluster: $c, autoScalingGroupTags: {team: shop}}
bare Cluster: {authenticationMode: API, privateSubnetIds: [subnet-private-a, subnet-private-b], skipDefaultNodeGroup: true, instanceProfileName: mine}
heir NodeGroupV2: {cluster: $bare}
