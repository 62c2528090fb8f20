environment: {AWS_REGION: us-west-2}
preview: true
creator ClusterCreationRoleProvider: {profile: ops}
c Cluster: {creationRoleProvider: {role: $creator.role, provider: $creator.provider}, skipDefaultNodeGroup: true}
